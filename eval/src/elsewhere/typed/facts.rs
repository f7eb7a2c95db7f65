//! What is stated beside a table: the suits, the deals left, the runs and the dealing rule.

use spider_gym_env::{Dealing, Suit, Suits};
use spider_gym_io::excerpt;

use super::column::words;
use super::{Fault, Line};

const NUMBERS: [&str; 9] = ["no", "one", "two", "three", "four", "five", "six", "seven", "eight"];
/// Words that add nothing to a statement.
const PADDING: [&str; 6] = ["spider", "solitaire", "game", "mode", "dealing", "rules"];
const DONE: [&str; 6] = ["done", "complete", "completed", "finished", "removed", "gone"];

#[derive(Default)]
pub struct Facts {
    pub suits: Option<Suits>,
    pub deals_left: Option<usize>,
    pub runs: Option<usize>,
    pub run_suits: Option<Vec<char>>,
    pub dealing: Option<Dealing>,
}

enum Fact {
    Suits(usize),
    DealsLeft(usize),
    Runs(usize),
    RunSuits(String),
    Dealing(Dealing),
    /// Such as the deal's number, or the score.
    Other,
}

impl Facts {
    pub fn stated_in(lines: &[Line]) -> Result<Self, Fault> {
        let mut facts = Self::default();
        for (line, text) in lines {
            let mut stated = statement(text).into_iter().flatten();
            stated.try_for_each(|fact| facts.take(fact)).map_err(|cause| (Some(*line), cause))?;
        }
        Ok(facts)
    }

    pub fn is_statement(line: &str) -> bool {
        statement(line).is_some()
    }

    fn take(&mut self, fact: Fact) -> Result<(), String> {
        match fact {
            Fact::Suits(count) => {
                let suits = Suits::try_from(count as i64).map_err(|cause| cause.to_string())?;
                set(&mut self.suits, suits, "the suits")
            }
            Fact::DealsLeft(count) => set(&mut self.deals_left, count, "the deals left"),
            Fact::Runs(count) => set(&mut self.runs, count, "the runs"),
            Fact::RunSuits(text) => {
                let suits = run_suits(&text)?;
                set(&mut self.runs, suits.len(), "the runs")?;
                set(&mut self.run_suits, suits, "the runs")
            }
            Fact::Dealing(dealing) => set(&mut self.dealing, dealing, "the dealing rule"),
            Fact::Other => Ok(()),
        }
    }
}

fn set<T: PartialEq>(known: &mut Option<T>, stated: T, what: &str) -> Result<(), String> {
    match known.replace(stated) {
        Some(earlier) if Some(&earlier) != known.as_ref() => {
            Err(format!("it disagrees with what was said before of {what}"))
        }
        _ => Ok(()),
    }
}

/// The facts in a line such as `4 suits, 3 deals left`. A line with anything else in it is prose.
fn statement(line: &str) -> Option<Vec<Fact>> {
    let line =
        line.split('#').next().filter(|line| !line.trim().is_empty() && !line.contains('?'))?;
    let phrases = |text: &str| -> Option<Vec<_>> {
        text.split([',', ';', '.', '(', '|', '\t']).map(phrase).collect()
    };
    phrases(line).or_else(|| phrases(&line.replace([',', ';', '\t'], " "))).or_else(|| {
        let (before, suits) = line.split_once("runs:").or_else(|| line.split_once("run:"))?;
        Some(phrases(before)?.into_iter().chain([Fact::RunSuits(suits.to_owned())]).collect())
    })
}

fn phrase(text: &str) -> Option<Fact> {
    let words = text.split(|c: char| c.is_whitespace() || ":=-*_)!\"".contains(c));
    let words: Vec<_> = words.filter(|word| !word.is_empty() && !PADDING.contains(word)).collect();
    let number = |word: &str| {
        word.parse::<u8>().ok().map(usize::from).or(NUMBERS.iter().position(|name| *name == word))
    };
    Some(match words[..] {
        [] => Fact::Other,
        ["relaxed"] | ["relaxed", "yes" | "true" | "on"] | ["strict", "no" | "false" | "off"] => {
            Fact::Dealing(Dealing::Relaxed)
        }
        ["strict"]
        | ["strict", "yes" | "true" | "on"]
        | ["relaxed", "no" | "false" | "off"]
        | ["not", "relaxed"] => Fact::Dealing(Dealing::Strict),
        ["deal" | "moves" | "score" | "seed", ..]
            if words[1..].iter().any(|word| word.parse::<u128>().is_ok()) && words.len() <= 3 =>
        {
            Fact::Other
        }
        [count, "suit" | "suits"] | ["suits", count] => Fact::Suits(number(count)?),
        [count, "deal" | "deals", "left" | "remaining"]
        | ["deals", "left" | "remaining", count] => Fact::DealsLeft(number(count)?),
        [count, "deal" | "deals"] | ["deals", count] => Fact::DealsLeft(number(count)?),
        [count, "run" | "runs"] | ["runs", count] => Fact::Runs(number(count)?),
        [count, "run" | "runs" | "suit" | "suits", done] | ["runs", done, count]
            if DONE.contains(&done) =>
        {
            Fact::Runs(number(count)?)
        }
        _ => return None,
    })
}

/// From such as `♠♥`, `s, h` or `2 hearts and 1 spade`.
fn run_suits(text: &str) -> Result<Vec<char>, String> {
    let (mut suits, mut count) = (Vec::new(), 1);
    for word in words(text) {
        let fits = |suit: &Suit| {
            word.starts_with(suit.symbol()) || format!("{suit:?}").to_lowercase().starts_with(&word)
        };
        match (word.parse::<u8>(), Suit::ALL.into_iter().find(fits)) {
            _ if ["and", "none", "(", ")"].contains(&&word[..]) => {}
            (Ok(number), _) => count = number.into(),
            (_, Some(suit)) => suits.extend(vec![suit.letter(); std::mem::replace(&mut count, 1)]),
            _ => {
                let advice = "name the runs as in `runs: ♠ ♥`";
                return Err(format!("{:?} is not a suit: {advice}", excerpt(&word)));
            }
        }
    }
    Ok(suits)
}
