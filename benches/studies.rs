//! Times the calls of `docs/studies.md` with four suits, on one thread: `cargo bench --bench studies`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use rand::seq::IteratorRandom;
use spider_gym::agents::{GuardedAgent, PlanEnv, PlanSettings, Registry};
use spider_gym::env::*;

const TIME: Duration = Duration::from_millis(300);

fn time<T>(name: &str, mut call: impl FnMut() -> T) {
    let (began, mut calls) = (Instant::now(), 0);
    while began.elapsed() < TIME {
        (0..10).for_each(|_| _ = black_box(call()));
        calls += 10;
    }
    println!("{name:44} {:10.2} µs", began.elapsed().as_secs_f64() * 1e6 / f64::from(calls));
}

fn pool(deals: u64) -> Result<DealPool> {
    Ok(DealPool::new((0..deals).map(|at| Start::Deal(DealId::Own(2_000_000 + at))))?)
}

/// The batches take turns, so that a busy moment slows all alike. Choosing actions is not timed.
fn time_steps(settings: Settings, slots: usize) -> Result<()> {
    let mut cases = ["", ", with a pool", ", with a pool and records"].map(|name| {
        (name, Batch::<Compact>::new(settings, slots, 0), Buffers::new(slots), Vec::new())
    });
    for (at, (_, batch, ..)) in cases.iter_mut().enumerate().skip(1) {
        batch.set_pool(Some(pool(1000)?));
        batch.set_weights(&[1.0; 1000])?;
        if at == 2 {
            batch.keep_games();
        }
        batch.reset_each(&vec![true; slots]);
    }
    for _ in 0..20 {
        for (_, batch, buffers, times) in &mut cases {
            let mut spent = Duration::ZERO;
            for _ in 0..settings.move_limit.get() {
                let choose = |slot| batch.mask(slot).allowed().choose(&mut rand::rng());
                let actions = Vec::from_iter((0..slots).filter_map(choose));
                let began = Instant::now();
                batch.step(&actions, &mut *buffers)?;
                spent += began.elapsed();
            }
            times.push(spent / settings.move_limit.get().into());
        }
    }
    for (name, .., mut times) in cases {
        times.sort();
        let name = format!("step, {slots} games{name}");
        println!("{name:44} {:10.2} µs", times[times.len() / 2].as_secs_f64() * 1e6);
    }
    Ok(())
}

fn main() -> Result<()> {
    let mut settings = Settings::default();
    (settings.suits, settings.move_limit) = (Suits::Four, 200.try_into()?);
    for slots in [16, 1024] {
        time_steps(settings, slots)?;
        let batch = Batch::<Compact>::new(settings, slots, 0);
        let state = |slot| State::of(batch.game(slot), 0);
        time(&format!("state, {slots} games"), || Vec::from_iter((0..slots).map(state)));
    }
    for deals in [100, 100_000] {
        let (mut pool, weights) = (pool(deals)?, vec![1.0; deals as usize]);
        time(&format!("set_weights, {deals} deals"), || pool.set_weights(&weights));
    }
    for layout in [Layout::STANDARD, "runs=4,stock=1".parse()?] {
        let deal =
            || Game::laid_out(DealId::Own(rand::random()), Suits::Four, Dealing::Strict, layout);
        time(&format!("a deal, {layout}"), deal);
    }

    let bot = Registry::standard().bot("neural:effort=0.01")?;
    settings.move_limit = 5000.try_into()?;
    for plans in [PlanSettings::default(), PlanSettings::wide()] {
        let (mut env, mut views) = (PlanEnv::new(settings, plans, 0), Vec::new());
        while views.len() < 500 {
            views.push(*env.view());
            let best = GuardedAgent::new(&bot, env.view(), 0).best_plan(env.view(), &plans)?;
            if env.step(best)?.info.ending.is_some() {
                env.reset(Start::Next)?;
            }
        }
        // Each call takes all the views, since late ones are far slower than early ones.
        let each = |name: &str, call: &dyn Fn(&View) -> usize| {
            let began = Instant::now();
            black_box(views.iter().map(call).sum::<usize>());
            let name = format!("{name}, {:?} planner", plans.planner);
            println!("{name:44} {:10.2} µs", began.elapsed().as_secs_f64() * 1e6 / 500.0);
        };
        each("plans_in", &|view| plans.plans_in(view).len());
        each("best_plan", &|view| {
            GuardedAgent::new(&bot, view, 0).best_plan(view, &plans).unwrap_or(0)
        });
    }
    Ok(())
}
