//! What a language model's reply chooses. Nothing is guessed: a reply is plain, or it is refused.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex_lite::Regex;

/// Of a long reply, only so many characters at the end are read.
pub const MAX_REPLY: usize = 20_000;
const MAX_ANSWER: usize = 400;
const MOST_MARKS: usize = 10;
const NOT_ONE: &str = "the answer must name just one choice";

macro_rules! patterns {
    ($($(#[$doc:meta])* $name:ident = $pattern:expr;)*) => {$(
        $(#[$doc])*
        static $name: LazyLock<Regex> = LazyLock::new(|| Regex::new($pattern).expect("it is tested"));
    )*};
}

patterns! {
    MARKDOWN = r"```\w*|[*`_]";
    MARK = r#"\banswer"?[ \t]*:|<answer>|\\boxed\s*\{"#;
    BOXED = r"^((?:[^{}]|\{[^{}]*\})*)\}";
    LATEX_ARROW = r"\\(?:to|rightarrow)\b";
    /// The signs of LaTeX and JSON.
    WRAPPING = r#"\\(?:text\w*|mathrm|[ ()\[\]])|[{}"$]"#;
    CHOICE = &choice_pattern();
    /// A remark with one of these may name another choice, or take the first one back.
    DOUBT = r"\b(?:plans?|options?|deal|resign|give up|or|no|not|never|but|instead|unless|actually|wait|[0-9]+)\b|n['’]t\b|\?";
    HARMLESS_NUMBER = r"column [0-9]+\b|\b[0-9]+ (?:cards?|runs?)\b";
}

fn choice_pattern() -> String {
    let column = |name| format!(r"(?:col(?:umn)?\.? ?)?#?(?<{name}>[0-9]{{1,3}})");
    let (from, to, count) = (column("from"), column("to"), "[0-9]{1,2}");
    let shift = format!(
        r"(?:move )?(?:(?<before>{count}) cards? )?(?:from )?{from} ?(?:[-=]*>|→|(?:on|in)?to) ?{to}(?: ?: ?(?<after>{count})| \((?<aside>{count}) cards?\))?"
    );
    let plan = r"(?:(?:plan|option)(?: number)? ?:? ?)?#?(?<plan>[0-9]{1,4})";
    let deal = r"(?<deal>deal)(?: (?:a new row|the stock|from the stock|cards))?";
    let lead = r"(?:(?:move|action) ?: ?|i(?: will|['’]ll)? )?(?:(?:choose|pick|play) )?";
    let remark = r"(?<remark>(?:[.!]?(?:,? (?:because|since) | \(| [-–—]+>? )|[.!] ).*)";
    format!("^{lead}(?:{shift}|{plan}|{deal}|resign|give up)(?:[.!]?|{remark})$")
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Reply {
    /// Its number, from 1.
    Plan(usize),
    /// In our notation.
    Move(String),
    Resign,
}

/// A reply less what is in `<think>`. Some servers leave the opening tag out.
pub fn without_thinking(reply: &str) -> &str {
    let lower = reply.to_ascii_lowercase();
    let start = lower.rfind("</think>").map_or(0, |at| at + "</think>".len());
    let end = lower[start..].find("<think>").map_or(reply.len(), |at| start + at);
    reply[start..end].trim()
}

/// The error says why there is no choice.
pub fn choice_in(reply: &str) -> Result<Reply, String> {
    let reply = without_thinking(reply);
    let start = reply.char_indices().nth_back(MAX_REPLY - 1).map_or(0, |(at, _)| at);
    let text = reply[start..].to_lowercase().replace("&gt;", ">");
    let text = MARKDOWN.replace_all(&text, "");
    let (text, marks): (_, Vec<_>) = (text.trim(), MARK.find_iter(text.trim()).collect());
    let Some(last) = marks.last() else {
        return choice(text.rsplit('\n').next().unwrap_or_default(), false);
    };
    // The last line with a mark counts. A mark that holds another is only its wrapping.
    let line = text[..last.start()].rfind('\n').map_or(0, |at| at + 1);
    let marks = marks.iter().rev().take(MOST_MARKS).filter(|mark| mark.start() >= line);
    let answers = marks.map(|mark| marked(mark.as_str(), &text[mark.end()..]));
    let choices = answers.filter(|own| !MARK.is_match(own)).map(|own| choice(own, true));
    let mut choices = choices.collect::<Result<BTreeSet<_>, _>>()?;
    choices.pop_first().filter(|_| choices.is_empty()).ok_or_else(|| NOT_ONE.to_owned())
}

/// The answer that a mark holds, given all that follows it.
fn marked<'a>(mark: &str, rest: &'a str) -> &'a str {
    let answer = match mark.chars().last() {
        Some(':') => rest.trim_start().lines().next(),
        Some('>') => rest.split("</answer>").next(),
        _ => BOXED.captures(rest).and_then(|boxed| Some(boxed.get(1)?.as_str())),
    };
    answer.unwrap_or_default()
}

fn choice(answer: &str, is_marked: bool) -> Result<Reply, String> {
    let refusal = if is_marked { NOT_ONE } else { "it must end in a line such as \"Answer: ...\"" };
    if answer.chars().count() > MAX_ANSWER {
        return Err(refusal.to_owned());
    }
    let answer = LATEX_ARROW.replace_all(answer, ">");
    let bare = WRAPPING.replace_all(&answer, " ").split_whitespace().collect::<Vec<_>>().join(" ");
    let found = CHOICE.captures(&bare).ok_or(refusal)?;
    let number = |name| found.name(name)?.as_str().parse::<usize>().ok();
    let is_doubtful =
        |remark| !is_marked || DOUBT.is_match(&HARMLESS_NUMBER.replace_all(remark, " "));
    if found.name("remark").is_some_and(|remark| is_doubtful(remark.as_str())) {
        return Err(refusal.to_owned());
    }
    let counts: BTreeSet<_> = ["before", "after", "aside"].into_iter().filter_map(number).collect();
    Ok(match (number("from").zip(number("to")), number("plan")) {
        _ if counts.len() > 1 => return Err("the answer gives two numbers of cards".to_owned()),
        (Some((from, to)), _) => {
            let count = counts.first().map(|count| format!(":{count}")).unwrap_or_default();
            Reply::Move(format!("{from}>{to}{count}"))
        }
        (_, Some(plan)) => Reply::Plan(plan),
        _ if found.name("deal").is_some() => Reply::Move("deal".to_owned()),
        _ => Reply::Resign,
    })
}
