//! The plan environment, its observations, and our net on its rows.

mod common;

use common::*;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use spider_gym_agents::hand_made::Weights;
use spider_gym_agents::planner::{Breadth, Limits, Patience, Planner};
use spider_gym_agents::*;
use spider_gym_env::*;

fn settings(suits: Suits) -> (Settings, PlanSettings) {
    let (mut settings, mut plans) = (Settings::default(), PlanSettings::default());
    (settings.suits, settings.reward, plans.hints) = (suits, Reward::Score, true);
    (settings, plans)
}

fn favourite(env: &PlanEnv) -> usize {
    env.plans().iter().position(|plan| plan.score == 0.0).unwrap()
}

/// Each position of some games, played by the hand-made score.
fn positions() -> Vec<PlanEnv> {
    let mut positions = Vec::new();
    for (seed, suits) in (0..9).zip(Suits::ALL.into_iter().cycle()) {
        let (settings, plans) = settings(suits);
        let mut env = PlanEnv::new(settings, plans, seed);
        while env.info().ending.is_none() {
            positions.push(env.clone());
            env.step(favourite(&env)).unwrap();
        }
    }
    positions
}

#[test]
fn each_plan_shows_a_card_or_wins_with_its_last_move_and_no_sooner() {
    let (mut ends, mut through_runs) = (Vec::new(), 0);
    for env in positions() {
        let before = env.view();
        for (action, plan) in env.plans().iter().enumerate() {
            let (mut game, (last, rest)) = (env.game().clone(), plan.moves.split_last().unwrap());
            rest.iter().for_each(|&planned| _ = game.play(planned).unwrap());
            assert_eq!(game.view().unseen_count(), before.unseen_count());
            through_runs += usize::from(game.view().runs() > before.runs());
            game.play(*last).unwrap();
            let after = game.view();
            let end = match after.status() {
                _ if after.deals_left() < before.deals_left() => PlanEnd::Deal,
                _ if after.unseen_count() < before.unseen_count() => PlanEnd::Turn,
                status => (status == Status::Won).then_some(PlanEnd::Win).unwrap(),
            };
            assert_eq!(plan.end, end);
            ends.push(end);
            if action == 0 {
                let step = env.clone().step(action).unwrap();
                assert_eq!(step.moves, plan.moves);
                assert_eq!(step.reward, after.score(0) as f32 - before.score(0) as f32);
            }
        }
    }
    assert!([PlanEnd::Turn, PlanEnd::Deal, PlanEnd::Win].iter().all(|end| ends.contains(end)));
    assert!(through_runs > 10);
}

#[test]
fn the_order_of_plans_tells_nothing_of_their_scores() {
    let wide = positions().into_iter().filter(|env| env.plans().len() > 4);
    let places: Vec<_> =
        wide.map(|env| favourite(&env) as f64 / (env.plans().len() - 1) as f64).collect();
    let mean = places.iter().sum::<f64>() / places.len() as f64;
    assert!(places.len() > 150 && (mean - 0.5).abs() < 0.1, "{mean}");
}

#[test]
fn hidden_cards_sway_no_plan_or_observation() {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    for env in positions().into_iter().step_by(9) {
        let (settings, plans) = env.settings();
        let mut twin = PlanEnv::new(*settings, *plans, 1);
        twin.reset(Start::Game(env.view().sample(&mut rng).into())).unwrap();
        assert_eq!(twin.plans(), env.plans());
        assert_eq!(twin.observe::<Features>().1, env.observe::<Features>().1);
    }
}

#[test]
fn compact_rows_expand_to_the_features_and_only_hints_tell_the_score() {
    for env in positions().into_iter().step_by(5) {
        let rows = env.observe::<Compact>().1;
        for ((row, features), plan) in
            rows.rows().into_iter().zip(env.observe::<Features>().1.rows()).zip(env.plans())
        {
            let (row, mut expanded) = (row.to_vec(), vec![9.0; Features::PLAN_LEN]);
            Candidate::expand_row(&row, &mut expanded).unwrap();
            assert_eq!(expanded, features.to_vec());
            assert!(expanded.iter().all(|entry| (0.0..=1.0).contains(entry)));
            assert!(
                (Candidate::from_row(&row).unwrap().score - plan.score.max(-64.0)).abs() < 0.001
            );

            let (mut other, mut plain) = (plan.clone(), [[9; Compact::PLAN_LEN]; 2]);
            other.score -= 1.0;
            Compact::fill_plan(plan, false, &mut plain[0]);
            Compact::fill_plan(&other, false, &mut plain[1]);
            assert!(plain[0] == plain[1] && Candidate::from_row(&plain[0]).is_err());
        }
    }
}

#[test]
fn the_net_makes_of_a_row_what_it_does_inside_the_search() {
    let limits = Limits { patience: Patience::QUICK, breadth: Breadth::QUICK };
    let (mut all, mut same, mut with_runs) = (0, 0, 0);
    for env in positions() {
        let (view, mut row) = (env.view(), [0; Compact::PLAN_LEN]);
        let mut planner = std::sync::Arc::new(Planner::new(Weights::shipped(view.suits())));
        let (mut net, position) =
            (NetValue::shipped(view.suits()), [planner.candidates(view, limits, &[])]);
        for (candidate, inside) in position[0].iter().zip(net.evaluate(&position).unwrap()) {
            Compact::fill_plan(&candidate, true, &mut row);
            let outside = net.estimate(&Candidate::from_row(&row).unwrap());
            // A plan can end while a block is parked, where the search looks at it put back.
            let is_same = outside == inside;
            assert!((outside.chance() - inside.chance()).abs() < 0.1, "{candidate:?}");
            (all, same) = (all + 1, same + usize::from(is_same));
            with_runs += usize::from(is_same && candidate.afterstate.runs() > view.runs());
        }
    }
    assert!(all > 1500 && same * 100 > all * 75 && with_runs > 30, "{all}, {same}, {with_runs}");
}

#[test]
fn a_slot_plays_the_same_in_any_batch_and_after_saving() {
    let (mut settings, plans) = settings(Suits::Two);
    settings.move_limit = 40.try_into().unwrap();
    let [mut small, mut large] = [2, 5].map(|slots| PlanBatch::new(settings, plans, slots, 7));
    large.set_threads(3).unwrap();
    assert_eq!(small.env(1).deal(), Batch::<Compact>::new(settings, 2, 7).deal(1));
    let mut ended = 0;
    for step in 0..60 {
        let [few, many] = [&mut small, &mut large]
            .map(|batch| batch.step(&vec![step % 2; batch.slots()]).unwrap());
        assert_eq!(few, many[..2]);
        assert_eq!(small.ended(0).is_some(), few[0].info.ending.is_some());
        ended += usize::from(few[0].info.truncated() && few[0].info.moves == 40);
        small = serde_json::from_str(&serde_json::to_string(&small).unwrap()).unwrap();
    }
    let rows = large.observe::<Features>();
    let own = rows.plans.slice(ndarray::s![rows.offsets[1]..rows.offsets[2], ..]);
    assert_eq!((rows.views.row(1).to_owned(), own.to_owned()), small.env(1).observe::<Features>());
    assert!(ended > 1 && small.step(&[0]).is_err());
}

#[test]
fn a_game_with_no_way_on_is_resigned() {
    let (settings, plans) = settings(Suits::One);
    let mut env = PlanEnv::new(settings, plans, 0);
    assert_eq!(env.step(16), Err(RefusedPlan::NoSuchPlan(env.plans().len())));
    let lost = positions().into_iter().find_map(|mut env| {
        env.step(favourite(&env))
            .unwrap()
            .info
            .ending
            .filter(|&end| end == Ending::Resigned)
            .map(|_| env)
    });
    env.reset(Start::Game(lost.unwrap().game().clone().into())).unwrap();
    assert!(env.plans().is_empty() && env.step(1).is_err());
    assert_eq!(env.step(0).unwrap().info.ending, Some(Ending::Resigned));
    assert_eq!(env.step(0), Err(RefusedPlan::EpisodeOver));
}

fn teacher(name: &str, env: &PlanEnv) -> usize {
    let mut agent = GuardedAgent::new(&named(name), env.view(), 0);
    agent.best_plan(env.view(), env.settings().1).unwrap()
}

#[test]
fn a_teacher_picks_the_listed_plan_that_it_judges_best() {
    let (mut by_score, mut agreed, mut count, mut differed) = (0, 0, 0, 0);
    for env in positions().iter().filter(|env| env.plan_count() > 1) {
        by_score += usize::from(env.plans()[teacher("heuristic", env)].score == 0.0);
        let mut net = NetValue::shipped(env.view().suits());
        let advantages =
            Vec::from_iter(env.plans().iter().map(|plan| net.estimate(plan).advantage));
        let taught = teacher("neural:effort=0.0001", env);
        agreed += usize::from(advantages.iter().all(|&other| other <= advantages[taught] + 0.01));
        (count, differed) = (count + 1, differed + usize::from(taught != favourite(env)));
    }
    // Two candidates with different scores may be listed as one plan.
    assert!(by_score * 100 > count * 98, "{by_score} of {count}");
    assert!(agreed * 10 > count * 9 && differed * 10 > count, "{agreed}, {differed} of {count}");
}

#[test]
fn a_teacher_that_judges_no_plans_gets_the_one_most_like_its_own() {
    for env in positions().iter().filter(|env| env.plan_count() > 1).step_by(3) {
        let own = GuardedAgent::new(&named("fewest_blocks"), env.view(), 0).own_plan(env.view());
        let end = planner::view_after_moves(env.view(), &own.unwrap().unwrap());
        let nearest = &env.plans()[teacher("fewest_blocks", env)].afterstate;
        assert_eq!(nearest.tableau().face_down_count(), end.tableau().face_down_count());
        assert!(nearest.runs() >= end.runs());
    }
}

#[test]
fn a_teacher_s_exact_plans_make_its_own_games() {
    for name in ["greedy", "heuristic", "neural:effort=0.01"] {
        for (number, suits) in (1_000_000..1_000_006).zip(Suits::ALL.into_iter().cycle()) {
            let (bot, (settings, plans)) = (named(name), settings(suits));
            let own = play_out(&bot, &mut dealt(number, suits));
            let mut env = PlanEnv::new(settings, plans, 0);
            env.reset(Start::Deal(DealId::Own(number))).unwrap();
            let (mut agent, mut played) = (GuardedAgent::new(&bot, env.view(), 0), Vec::new());
            while env.info().ending.is_none() {
                let (moves, resigns) = agent.exact_plan(env.view()).unwrap();
                let texts =
                    moves.iter().map(Move::to_string).chain(resigns.then(|| "resign".into()));
                played.extend(env.play(&Vec::from_iter(texts)).unwrap().moves);
            }
            assert_eq!(played[..played.len().min(MOVE_LIMIT)], own, "{name} on {number}");
        }
    }
}

#[test]
fn an_illegal_list_changes_nothing_unless_it_has_shown_a_card() {
    let (settings, plans) = settings(Suits::Two);
    let mut env = PlanEnv::new(settings, plans, 0);
    let (start, refusal) =
        (*env.view(), |number| RefusedPlan::Illegal(number, IllegalMove::SameColumn));
    assert_eq!((env.play(&["1>1", "deal"]), *env.view()), (Err(refusal(1)), start));
    let step = env.play(&["deal", "deal", "1>1", "deal"]).unwrap();
    assert_eq!(
        (&step.moves[..], step.stopped, step.reward),
        (&[Move::Deal; 2][..], Some(refusal(3)), -2.0)
    );
    assert_eq!(env.plans(), plans.plans_in(env.view()));
    assert_eq!(env.play(&[] as &[Move]).unwrap().info.ending, Some(Ending::Resigned));
}

#[test]
fn the_wide_planner_lists_more_plans_and_all_are_whole() {
    let (wide, mut counts) = (PlanSettings::wide(), [0; 2]);
    for env in positions().iter().step_by(4) {
        let plans = wide.plans_in(env.view());
        assert!(plans.len() <= wide.plans);
        assert!(plans.is_sorted_by_key(|plan| plan.afterstate.tableau().fingerprint()));
        for plan in &plans {
            let (mut game, (last, before)) = (env.game().clone(), plan.moves.split_last().unwrap());
            before.iter().for_each(|&planned| _ = game.play(planned).unwrap());
            assert_eq!(game.view().unseen_count(), env.view().unseen_count());
            game.play(*last).unwrap();
            assert!(
                game.view().unseen_count() < env.view().unseen_count()
                    || game.view().status() == Status::Won
            );
        }
        let taught = GuardedAgent::new(&named("neural:effort=0.01"), env.view(), 0)
            .best_plan(env.view(), &wide);
        assert!(taught.unwrap() < plans.len().max(1));
        counts = [counts[0] + env.plan_count(), counts[1] + plans.len()];
    }
    assert!(counts[1] * 5 > counts[0] * 7, "{counts:?}");
}

#[test]
fn every_bot_plays_every_size_of_layout() {
    let sizes = (1..=8).flat_map(|runs| (0..=5).map(move |stock| (runs, stock)));
    let layouts = sizes.flat_map(|(runs, stock)| Layout::new(runs, stock, (runs + stock) % 2 == 0));
    let bots = ["greedy", "fewest_blocks", "heuristic", "search:effort=0.01", "neural:effort=0.01"]
        .map(named);
    let mut wins = [0; 5];
    for (layout, suits) in layouts.zip(Suits::ALL.into_iter().cycle()) {
        for (bot, wins) in bots.iter().zip(&mut wins) {
            let mut game = Game::laid_out(DealId::Own(1_000_000), suits, Dealing::Strict, layout);
            play_out(bot, &mut game);
            *wins += usize::from(game.view().status() == Status::Won);
        }
    }
    assert!(wins.iter().all(|&count| count > 0), "{wins:?}");
}

/// Makes one move there and back, as soon as it can.
struct Wavering {
    agent: Box<dyn Agent>,
    detour: Option<Vec<Move>>,
}

impl Agent for Wavering {
    fn choose(&mut self, view: &View) -> Choice {
        let back_and_there = |there| {
            let Move::Shift { from, to, count } = there else { return None };
            let (mut after, back) = (*view, Move::Shift { from: to, to: from, count });
            let is_whole = after.carry(from.into(), to.into(), count.into()).is_none();
            (is_whole && after.check(back).is_ok()).then(|| vec![back, there])
        };
        self.detour = self.detour.take().or_else(|| view.legal_moves().find_map(back_and_there));
        self.detour
            .as_mut()
            .and_then(Vec::pop)
            .map_or_else(|| self.agent.choose(view), Choice::Play)
    }
}

#[test]
fn a_bot_without_repeats_never_plays_what_the_mask_forbids() {
    let mut mask = MaskSettings::default();
    mask.forbid_repeats = true;
    let forbidden = |bot: &Bot| {
        let games = (0..12).map(|number| dealt(1_000_000 + number, Suits::Two));
        games.fold((0, 0), |(forbidden, runs), mut game| {
            let (mut masker, mut replayed) = (Masker::new(mask), game.clone());
            let is_forbidden = |&chosen: &Move| {
                let action = Action::from_move(chosen, replayed.view()).unwrap();
                let allowed = masker.visit(replayed.view()).allows(action);
                replayed.play(chosen).unwrap();
                !allowed
            };
            let count = play_out(bot, &mut game).into_iter().filter(is_forbidden).count();
            (forbidden + count, runs + game.view().runs())
        })
    };
    let wavering = Bot::new("wavering", |seed| Wavering {
        agent: named("heuristic").agent(dealt(1, Suits::Two).view(), seed),
        detour: None,
    });
    let (plain, loop_free) = (forbidden(&wavering), forbidden(&wavering.without_repeats()));
    assert!(plain.0 > 0 && loop_free.0 == 0 && loop_free.1 > 60, "{plain:?}, {loop_free:?}");
}

/// Training stores rows, so they must keep all that the search's own encoder sees.
#[test]
fn a_row_gives_a_net_the_inputs_that_it_had_in_the_search() {
    use spider_gym_agents::hand_made::Weights;
    use spider_gym_agents::planner::{Breadth, Limits, Patience, Planner};
    use spider_gym_agents::search::JudgedPlan;
    use spider_gym_agents::value::net::{NetShape, ValueNet};

    let shape = NetShape { ranks: 32, suits: 32, chains: true, heads: 11, ..NetShape::default() };
    for (number, suits) in (0..9).zip(Suits::ALL.into_iter().cycle()) {
        let guide = Weights::shipped(suits);
        let mut net =
            ValueNet::new(guide, &shape, vec![0.0; shape.weights()]).unwrap().value_function();
        let (mut planner, mut game) = (
            std::sync::Arc::new(Planner::new(guide)),
            Game::new(DealId::Own(number), suits, Dealing::Strict),
        );
        loop {
            let limits = Limits { patience: Patience::QUICK, breadth: Breadth::QUICK };
            let candidates = planner.candidates(game.view(), limits, &[]);
            for at in 0..candidates.len() {
                let mut row = [0; Compact::PLAN_LEN];
                Compact::fill_plan(&candidates.as_judged(at), true, &mut row);
                let (mut stored, searched) = (
                    net.encode(&Candidate::from_row(&row).unwrap()),
                    net.features(&candidates, at),
                );
                let near = stored
                    .hints
                    .iter()
                    .zip(searched.hints)
                    .all(|(ours, theirs)| (ours - theirs).abs() < 0.003);
                stored.hints = searched.hints;
                assert!(near && stored == searched, "{}", game.view());
            }
            if candidates.is_empty() {
                break;
            }
            let moves =
                JudgedPlan::new(&candidates, 0, spider_gym_agents::Estimate::new(0.0, 0.0)).moves;
            moves.into_iter().for_each(|planned| _ = game.play(planned).unwrap());
        }
    }
}

#[test]
fn a_state_from_a_later_planner_is_refused() {
    let mut state =
        serde_json::json!(PlanEnv::new(Settings::default(), PlanSettings::default(), 0));
    state["planner"] = (PlanSettings::VERSION + 1).into();
    let refusal = serde_json::from_value::<PlanEnv>(state).unwrap_err().to_string();
    assert!(refusal.contains("only a later version"), "{refusal}");
}
