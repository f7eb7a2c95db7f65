//! Recorded games, as examples for the policy to copy.

use std::path::Path;

use anyhow::{Result, ensure};
use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use spider_gym_agents::planner::without_loops;
use spider_gym_agents::policy::Inputs;
use spider_gym_env::{Action, DealId, Mask, Masker, Move, Settings, View};
use spider_gym_eval::{RecordReader, Replay};
use spider_gym_io::command::warn;
use spider_gym_io::expand_home;

use super::loss::{Steps, Target};
use crate::config::PpoConfig;
use crate::pools::is_held_out;

pub struct Demonstrations(Vec<Replay>);

struct Example {
    view: View,
    moves_left: u16,
    mask: Mask,
    /// The place of the recorded move among the allowed actions.
    chosen: usize,
    /// The discounted rewards from here on.
    earned: f32,
}

impl Demonstrations {
    pub fn read(path: &Path) -> Result<Self> {
        let mut reader = RecordReader::open(&expand_home(path))?;
        let (mut games, mut held_out, mut helped) = (Vec::new(), 0, 0);
        while let Some((record, replay)) = reader.read()? {
            held_out += usize::from(is_held_out(&record.deal));
            helped += usize::from(record.sees_all);
            games.extend(Some(replay).filter(|replay| !replay.moves.is_empty()));
        }
        ensure!(!games.is_empty(), "{} holds no move to imitate", path.display());
        reader.warning().into_iter().for_each(warn);
        if held_out > 0 {
            warn(format_args!(
                "{held_out} of the games to imitate are on reported or validation deals, so results on \
                 those will be too high. Record a teacher on deals from {} on",
                DealId::VALIDATION.end
            ));
        }
        if helped > 0 {
            warn(format_args!(
                "in {helped} of the games to imitate the player saw every card, which the policy can't"
            ));
        }
        Ok(Self(games))
    }

    /// As many examples as a group of so many `games` has in an update, from games drawn at random.
    pub fn steps(
        &self,
        games: usize,
        settings: &Settings,
        config: &PpoConfig,
        rng: &mut impl Rng,
    ) -> Result<Vec<Steps>> {
        let (mut drawn, count) = (Vec::new(), games * config.horizon.get());
        for _ in 0..count.max(self.0.len()) {
            let Some(game) = self.0.choose(rng).filter(|_| drawn.len() < count) else { break };
            drawn.extend(examples(game, settings, config.discount.0 as f32)?);
        }
        ensure!(!drawn.is_empty(), "the games to imitate have no move that the mask allows");
        drawn.shuffle(rng);
        let mut examples = drawn.iter().cycle();
        let steps = |_| {
            let (mut inputs, mut targets) = (Inputs::with_capacity(games), Vec::new());
            for &Example { ref view, moves_left, ref mask, chosen, earned } in
                examples.by_ref().take(games)
            {
                inputs.push(view, moves_left, mask);
                targets.push(Target { chosen, log_chance: 0.0, weight: 1.0, earned });
            }
            Steps { inputs: inputs.into(), targets }
        };
        Ok((0..config.horizon.0).map(steps).collect())
    }
}

/// Where repeats are forbidden, the moves that only led back to a position are left out.
fn examples(replay: &Replay, settings: &Settings, discount: f32) -> Result<Vec<Example>> {
    let (mut game, mut steps) = (replay.start.clone(), Vec::<(View, Move, f32)>::new());
    for &played in &replay.moves {
        let before = *game.view();
        game.play(played)?;
        steps.push((before, played, settings.reward_of_move(&before, game.view())));
    }
    if settings.mask.forbid_repeats {
        steps = without_loops(steps, |(view, ..)| view.tableau().fingerprint());
    }
    let (mut masker, mut examples) = (Masker::new(settings.mask), Vec::new());
    for (count, &(view, played, reward)) in steps.iter().enumerate() {
        let (mask, action) = (masker.visit(&view), Action::from_move(played, &view)?);
        let moves_left = usize::from(settings.move_limit.get()).saturating_sub(count) as u16;
        // Only a game's last move can still be a repeat.
        let chosen = mask.allowed().position(|allowed| allowed == action);
        examples.extend(chosen.map(|chosen| Example {
            view,
            moves_left,
            mask,
            chosen,
            earned: reward,
        }));
    }
    let mut later = 0.0;
    for example in examples.iter_mut().rev() {
        example.earned += discount * later;
        later = example.earned;
    }
    Ok(examples)
}
