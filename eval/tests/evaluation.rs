//! Evaluations and reports through the library.

use std::convert::Infallible;
use std::sync::atomic::Ordering;

use spider_gym_agents::{Agent, Bot, Choice, Registry};
use spider_gym_env::{Move, Suits, View};
use spider_gym_eval::{Evaluation, Outcome, Record, Report, ReportBuilder};

struct Scripted(fn(&View) -> Choice);

impl Agent for Scripted {
    fn choose(&mut self, view: &View) -> Choice {
        self.0(view)
    }
}

fn one_suit(bots: Vec<Bot>, deals: &str) -> Evaluation {
    let mut evaluation = Evaluation::new(bots, deals.parse().unwrap());
    (evaluation.suits, evaluation.move_limit) = (vec![Suits::One], 300);
    evaluation
}

fn standard(names: &[&str]) -> Vec<Bot> {
    names.iter().map(|name| Registry::standard().bot(name).unwrap()).collect()
}

fn run(evaluation: &Evaluation) -> (Report, Vec<Record>) {
    let mut records = Vec::new();
    let Ok(mut report) = evaluation.run(|record| {
        records.push(record.clone());
        Ok::<_, Infallible>(())
    });
    report.results.iter_mut().for_each(|standing| standing.ms_per_game = None);
    (report, records)
}

fn builder(records: &[Record]) -> ReportBuilder {
    let mut builder = ReportBuilder::default();
    records.iter().for_each(|record| builder.add(record, &record.replay().unwrap()));
    builder
}

#[test]
fn games_come_in_deal_order_and_ignore_the_threads() {
    let mut evaluation = one_suit(standard(&["random", "greedy"]), "9,pysol:2-3,1-200");
    evaluation.threads = 1.try_into().unwrap();
    let alone = run(&evaluation);
    let deals: Vec<_> =
        alone.1.iter().step_by(2).take(4).map(|record| record.deal.to_string()).collect();
    assert_eq!(deals, ["deal 9", "deal pysol:2", "deal pysol:3", "deal 1"]);
    evaluation.threads = 5.try_into().unwrap();
    assert_eq!(run(&evaluation), alone);
    evaluation.seed = 1;
    assert_ne!(run(&evaluation).1[0].moves, alone.1[0].moves);
}

#[test]
fn a_report_from_records_equals_the_evaluation_s() {
    let (report, records) =
        run(&one_suit(standard(&["greedy", "heuristic:effort=0.1", "random"]), "1-40"));
    assert_eq!(builder(&records).report(), report);

    let won = |record: &Record| record.result == Some(Outcome::Won);
    let only_second = records.chunks(3).filter(|round| won(&round[1]) && !won(&round[0])).count();
    assert!(only_second > 0);
    assert_eq!(
        (report.comparisons.len(), report.comparisons[0].only_second),
        (3, only_second as u64)
    );
    assert!(report.results[2].endings.truncated > 0);
}

#[test]
fn a_report_counts_no_game_twice_and_pools_no_different_terms() {
    let mut evaluation = one_suit(standard(&["greedy"]), "1-10");
    let (_, mut records) = run(&evaluation);
    records.extend_from_within(..4);
    records[13].agent = "Greedy".to_owned();
    evaluation.move_limit = 5;
    records.extend(run(&evaluation).1);
    let builder = builder(&records);
    let rows: Vec<_> =
        builder.report().results.into_iter().map(|row| (row.agent, row.games)).collect();
    assert_eq!(
        rows,
        [("greedy (move limit 300)".to_owned(), 10), ("greedy (move limit 5)".to_owned(), 10)]
    );
    assert!(builder.warning().unwrap().starts_with("left out 4 game(s)"));
}

#[test]
fn a_panic_or_an_illegal_move_forfeits_only_that_game() {
    let panics =
        |view: &View| if view.moves() < 2 { Choice::Play(Move::Deal) } else { panic!("oh no") };
    let bots = vec![
        Bot::new("panics", move |_| Scripted(panics)),
        Bot::new("cheats", |_| Scripted(|_| Choice::Play(Move::Deal))),
        Bot::new("unborn", |_| -> Scripted { panic!("no agent") }),
    ];
    let (report, records) = run(&one_suit(bots, "1-3"));
    let expected = [(2, "oh no"), (5, "illegal move deal: the stock is empty"), (0, "no agent")];
    for ((record, standing), (moves, cause)) in records.iter().zip(&report.results).zip(expected) {
        assert_eq!((record.result, record.moves.len()), (Some(Outcome::Resigned), moves));
        assert!(record.forfeit.as_ref().unwrap().contains(cause), "{record:?}");
        assert_eq!((standing.games, standing.endings.forfeited), (3, 3));
    }
}

#[test]
fn an_endless_set_stops_when_told_with_whole_rounds() {
    let evaluation = one_suit(standard(&["greedy", "random"]), "1-18446744073709551615");
    let mut games = 0;
    let Ok(report) = evaluation.run(|_| {
        games += 1;
        evaluation.stop.store(games > 20, Ordering::Relaxed);
        Ok::<_, Infallible>(())
    });
    assert!(report.interrupted);
    assert_eq!([report.results[0].games, report.results[1].games], [games / 2; 2]);
}

#[test]
fn the_callback_s_error_ends_the_run() {
    let evaluation = one_suit(standard(&["greedy"]), "1-18446744073709551615");
    assert_eq!(evaluation.run(|_| Err("disk full")), Err("disk full"));
}

#[test]
fn an_abort_ends_the_run_and_is_no_game() {
    let bots = vec![Bot::new("broken", |_| Scripted(|_| Choice::Abort("no program".into())))];
    let (report, records) = run(&Evaluation::new(bots, "1-3".parse().unwrap()));
    assert_eq!(
        (report.failure.as_deref(), report.results.len(), records.len()),
        (Some("broken: no program"), 0, 0)
    );
}

#[test]
fn a_sequential_test_asks_for_more_evidence_in_each_of_several_modes() {
    let quitter = |name| Bot::new(name, |_| Scripted(|_| Choice::Resign));
    let mut evaluation = one_suit(vec![quitter("a"), quitter("b")], "1-1000");
    evaluation.sprt = "2".parse().ok();
    assert_eq!(run(&evaluation).0.results[0].games, 148);
    evaluation.suits = Suits::ALL.to_vec();
    // 0.98^203 is just below (0.05 / 3) / (1 - 0.025 / 3).
    assert_eq!(run(&evaluation).0.results[0].games, 203);
}

#[test]
fn many_agents_get_adjusted_p_values_and_a_report_that_grows_with_their_number() {
    let (_, games) = run(&one_suit(standard(&["random", "heuristic:effort=0.1"]), "1-12"));
    let renamed = |agent: usize| {
        games.iter().skip(usize::from(agent == 7)).step_by(2).cloned().map(move |mut game| {
            game.agent = format!("agent {agent}");
            game
        })
    };
    let builder = builder(&(0..40).flat_map(renamed).collect::<Vec<_>>());
    let (full, brief) = (builder.report(), builder.brief_report());
    assert_eq!((full.comparisons.len(), brief.comparisons.len()), (780, 39));
    assert!(brief.comparisons.iter().all(|pair| pair.agents[0] == "agent 7"));
    for pair in [&full.comparisons[6], &brief.comparisons[0]] {
        assert!(pair.p_value < 0.01 && pair.p_holm == (780.0 * pair.p_value).min(1.0), "{pair:?}");
    }
    assert!(brief.to_string().contains("only with the best"));
}

#[test]
fn a_group_that_later_games_spoil_says_so() {
    let mut evaluation = one_suit(standard(&["random"]), "1-3");
    let mut games = |suits: &[Suits], seed, move_limit| {
        (evaluation.suits, evaluation.seed, evaluation.move_limit) =
            (suits.to_vec(), seed, move_limit);
        run(&evaluation).1
    };
    let mut records = [games(&Suits::ALL, 1, 9), games(&Suits::ALL, 2, 9)].concat();
    let groups = ["seeds=random (seed ?)".parse().unwrap()];
    let grouped = |records: &[Record]| builder(records).grouped(&groups);
    assert_eq!(grouped(&records).unwrap().added_to(Report::default()).groups.len(), 3);

    let report = grouped(&records[1..]).unwrap().added_to(Report::default());
    assert!(report.warnings().next().unwrap().contains("leaves out 1 1-suit game"));

    records.extend(games(&[Suits::Two], 1, 5));
    let message = grouped(&records).unwrap_err().to_string();
    assert!(
        message.contains("2-suit") && message.contains("random (seed 1, move limit 9)"),
        "{message}"
    );
}
