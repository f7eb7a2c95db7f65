//! Draws the app, and says what lies at a place on the screen.

use std::ops::Range;

use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::text::Line;
use ratatui::widgets::{Block, Clear, Padding, Paragraph, Widget, Wrap};
use spider_gym_env::{COLUMNS, Move, Position};
use spider_gym_io::printable;

use super::app::{App, MOVES_PER_SECOND, Overlay};
use super::fold::{Pile, short};
use super::review::Reviewed;
use super::theme::Mark;
use crate::core::words;
use crate::terminal::inspect;

const PITCH: u16 = 8;
const WIDTH: u16 = PITCH * COLUMNS as u16;
const MIN_HEIGHT: u16 = 10;
/// The rows of the stock, the columns' numbers, and the first cards.
const SHELF_ROW: u16 = 1;
const NUMBERS_ROW: u16 = 2;
const CARDS_ROW: u16 = 3;
/// The message and the keys.
const FOOT_ROWS: u16 = 2;
const STOCK_WIDTH: u16 = 30;

const PLAYING_KEYS: &str =
    "1-0 pick and place  d deal  u undo  r redo  h hint  n next  ? help  q quit";
const WATCHING_KEYS: &str = "space pause  ←→ step  +- speed  p take over  n next  ? help  q quit";
const HELP: &str = "\
Build King-to-Ace runs in one suit. A card goes on any card one rank higher,
or in an empty column. Cards in one suit move together.

Playing                                Watching
1-0 or click   pick up, put down       space      pause
← → enter      the same, by cursor     ← →        step
↑ ↓            hold more, fewer        home end   first, last move
m, right click send to the best place  + -        speed
d, click stock deal                    p          take the game over
u r R          undo, redo, restart
h g            hint, give up           At any time
w              can this still be won?  v          review the game
                                       a b        choose a bot, hand over
Folded rows                            x i        hidden cards, agent's view
×4      four face-down cards           s          save the position
K-9♠    King to 9, all spades          c          four colours
K♠~9♥   King to 9, in mixed suits      n q        next game, quit

Games with an undo, a hint, a peek or a hand-over are counted apart.";

/// What the mouse is on.
pub enum Spot {
    Stock,
    /// The number of cards from there to the column's end, if it is on a card.
    Cards {
        column: usize,
        count: Option<usize>,
    },
}

/// The part of the screen that the game fills.
fn table_area(screen: Rect) -> Rect {
    screen.centered_horizontally(Constraint::Length(WIDTH))
}

/// A bot's plans take the rows above the message, as far as the cards can spare them.
fn prospects(app: &App<'_>, screen: Rect) -> Vec<String> {
    let mut lines = words::prospects(&app.session);
    lines.truncate(if app.showing.inspect {
        0
    } else {
        screen.height.saturating_sub(MIN_HEIGHT).into()
    });
    lines
}

fn card_rows(app: &App<'_>, screen: Rect) -> usize {
    usize::from(screen.height.saturating_sub(CARDS_ROW + FOOT_ROWS)) - prospects(app, screen).len()
}

fn pile<'a>(app: &App<'_>, position: &'a Position, column: usize) -> Pile<'a> {
    let block = app.session.view().tableau().column(column).block().len();
    let (cards, face_down) = (&position.columns[column], position.face_down[column]);
    Pile { cards, face_down, block, show_hidden: app.showing.hidden }
}

pub fn spot_at(app: &App<'_>, screen: Rect, x: u16, y: u16) -> Option<Spot> {
    let x = x.checked_sub(table_area(screen).x).filter(|&x| x < WIDTH && !app.showing.inspect)?;
    if y == SHELF_ROW && x < STOCK_WIDTH {
        return Some(Spot::Stock);
    }
    if !(NUMBERS_ROW..CARDS_ROW + card_rows(app, screen) as u16).contains(&y) {
        return None;
    }
    let (column, position) = (usize::from(x / PITCH), app.session.game().position());
    let pile = pile(app, &position, column);
    let row = y
        .checked_sub(CARDS_ROW)
        .and_then(|row| pile.rows(card_rows(app, screen)).get(usize::from(row)).cloned());
    Some(Spot::Cards { column, count: row.map(|row| pile.cards.len() - row.start) })
}

pub fn draw(app: &App<'_>, frame: &mut Frame<'_>) {
    let (screen, buffer) = (frame.area(), frame.buffer_mut());
    if screen.width < WIDTH || screen.height < MIN_HEIGHT {
        let plea = format!("Make the window at least {WIDTH} by {MIN_HEIGHT}, or press q to quit.");
        return Paragraph::new(plea).wrap(Wrap { trim: true }).render(screen, buffer);
    }
    let (area, position) = (table_area(screen), app.session.game().position());
    buffer.set_style(screen, app.theme.felt());
    draw_bars(app, screen, buffer);
    draw_shelf(app, &position, area, buffer);
    let middle = Rect { y: NUMBERS_ROW, height: screen.height - NUMBERS_ROW - FOOT_ROWS, ..area };
    if app.showing.inspect {
        let lines: Vec<_> = inspect::given(&app.session).into_iter().map(Line::from).collect();
        Paragraph::new(lines).wrap(Wrap { trim: false }).render(middle, buffer);
    } else {
        for column in 0..COLUMNS {
            draw_column(app, pile(app, &position, column), column, area, buffer);
        }
    }
    if let Some(overlay) = &app.overlay {
        draw_overlay(app, overlay, screen, buffer);
    }
}

fn draw_bars(app: &App<'_>, screen: Rect, buffer: &mut Buffer) {
    let session = &app.session;
    let mut bar = |y: u16, left: &str, right: &str, style: Style| {
        let row = Rect { y, height: 1, ..screen };
        buffer.set_style(row, style);
        Line::from(format!(" {}", printable(left))).render(table_area(row), buffer);
        Line::from(if right.is_empty() { String::new() } else { format!("  {right} ") })
            .right_aligned()
            .render(table_area(row), buffer);
    };
    let place = match (session.is_persons_turn(), app.is_paused) {
        (true, _) => format!("moves {}", session.cursor()),
        (false, true) => format!("paused  move {} of {}", session.cursor(), session.line().len()),
        (false, false) => format!("{}/s  move {}", MOVES_PER_SECOND[app.speed], session.cursor()),
    };
    let title = format!("{} · {}", words::title(session), session.player());
    bar(0, &title, &format!("{place}  score {}", session.score()), app.theme.bar());

    let (message, style) = match words::ending(session) {
        _ if app.reply.refused => (app.reply.text.clone(), app.theme.refusal()),
        Some(ending)
            if app.reply.text.is_empty() || app.reply.text == words::last_move(session) =>
        {
            (ending, app.theme.announcement())
        }
        _ => (app.reply.text.clone(), app.theme.bar()),
    };
    for (y, line) in (0..screen.height - FOOT_ROWS).rev().zip(prospects(app, screen).iter().rev()) {
        bar(y, line, "", app.theme.bar());
    }
    bar(screen.height - 2, &words::with_symbols(&message), "", style);
    let keys = if session.is_persons_turn() { PLAYING_KEYS } else { WATCHING_KEYS };
    bar(screen.height - 1, keys, "", app.theme.bar().add_modifier(Modifier::DIM));
}

fn draw_shelf(app: &App<'_>, position: &Position, area: Rect, buffer: &mut Buffer) {
    let view = app.session.view();
    let mut x = buffer.set_stringn(area.x + 1, SHELF_ROW, "stock ", 6, Style::new()).0;
    let mut put = |x: u16, text: &str, style: Style| {
        buffer.set_stringn(x, SHELF_ROW, text, WIDTH.into(), style).0 + 1
    };
    if app.showing.hidden {
        for &card in position.stock.iter().take(COLUMNS) {
            x = put(x, &short(card), app.theme.back());
        }
    } else {
        for _ in 0..view.deals_left() {
            x = put(x, "░░░", app.theme.back());
        }
    }
    if view.deals_left() == 0 {
        put(x, "empty", Style::new());
    } else if app.session.hint == Some(Move::Deal) {
        put(x, " ? ", app.theme.card(None, Some(Mark::Hinted), true));
    }

    let mut runs = words::runs(view);
    x = put(area.right() - 37, "runs", Style::new());
    for _ in 0..8 {
        x = match runs.next() {
            Some(suit) => {
                put(x, &format!(" {} ", suit.symbol()), app.theme.card(Some(suit), None, true))
            }
            None => put(x, " · ", Style::new()),
        };
    }
}

fn draw_column(app: &App<'_>, pile: Pile<'_>, column: usize, area: Rect, buffer: &mut Buffer) {
    let x = area.x + PITCH * column as u16;
    let number = if column == COLUMNS - 1 { "10(0)".to_owned() } else { (column + 1).to_string() };
    let (number, style) = match app.focus == Some(column) && app.session.is_persons_turn() {
        true => (format!("[{number}]"), Style::new().add_modifier(Modifier::REVERSED)),
        false => (number, Style::new()),
    };
    buffer.set_string(x, NUMBERS_ROW, format!("{number:^7}"), style);

    if pile.cards.is_empty() {
        let mark = mark(app, column, 0..0);
        let style = mark.map_or(Style::new(), |_| app.theme.card(None, mark, true));
        buffer.set_string(x, CARDS_ROW, format!("[  {}  ]", mark.map_or(' ', Mark::sign)), style);
    }
    for (y, row) in (CARDS_ROW..).zip(pile.rows(card_rows(app, area))) {
        let label = pile.label(row.clone());
        if row.start < pile.face_down {
            let text = if label.is_empty() { "░".repeat(7) } else { format!("{label:^7}") };
            buffer.set_string(x, y, text, app.theme.back());
            continue;
        }
        let (cards, length) = (&pile.cards[row.clone()], pile.cards.len());
        let suit =
            Some(cards[0].suit()).filter(|&suit| cards.iter().all(|card| card.suit() == suit));
        let mark = mark(app, column, length - row.end..length - row.start);
        let text = format!(
            "{:<6}{}",
            if row.len() == 1 { format!(" {label}") } else { label },
            mark.map_or(' ', Mark::sign)
        );
        buffer.set_string(x, y, text, app.theme.card(suit, mark, length - row.start <= pile.block));
    }
}

/// `depths` counts a row's cards from the column's end.
fn mark(app: &App<'_>, column: usize, depths: Range<usize>) -> Option<Mark> {
    let session = &app.session;
    let is_within = |count: usize| depths.start < count;
    if let Some(held) = session.selection {
        return match held.column == column {
            true => is_within(held.count).then_some(Mark::Held),
            false => (is_within(1) && held.to(session.view(), column).is_ok())
                .then_some(Mark::Destination),
        };
    }
    if let Some(Move::Shift { from, to, count }) = session.hint {
        let is_hinted = column == usize::from(from) && is_within(count.into())
            || column == usize::from(to) && is_within(1);
        return is_hinted.then_some(Mark::Hinted);
    }
    let (played, before) = session.last()?;
    let moved = match played {
        Move::Shift { to, count, .. }
            if column == usize::from(to) && before.runs() == session.view().runs() =>
        {
            count
        }
        Move::Shift { .. } => 0,
        Move::Deal => 1,
    };
    (is_within(moved.into()) && !depths.is_empty()).then_some(Mark::JustMoved)
}

fn draw_overlay(app: &App<'_>, overlay: &Overlay, screen: Rect, buffer: &mut Buffer) {
    let lines: Vec<String> = match overlay {
        Overlay::Help => HELP.lines().map(str::to_owned).collect(),
        Overlay::Review => app.reviewed.iter().flat_map(Reviewed::lines).collect(),
        Overlay::ConfirmResign => vec!["Give up this game? Press y to resign.".to_owned()],
        Overlay::Rivals(rivals) => {
            let width =
                rivals.iter().map(|rival| rival.agent.chars().count()).max().unwrap_or(0).min(24);
            let rows = rivals.iter().zip(1..).map(|(rival, key)| {
                format!("{key}  {:width$.width$}  {}", rival.agent, rival.result)
            });
            let head = [
                words::ending(&app.session).unwrap_or_default(),
                String::new(),
                "The bots on this deal:".to_owned(),
            ];
            let foot = [
                String::new(),
                "A number watches that bot.  v review  n next deal  u undo  q quit".to_owned(),
            ];
            head.into_iter().chain(rows).chain(foot).collect()
        }
    };
    let width = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0) as u16 + 4;
    let area =
        screen.centered(Constraint::Length(width), Constraint::Length(lines.len() as u16 + 2));
    Clear.render(area, buffer);
    let frame = Block::bordered().padding(Padding::horizontal(1)).style(app.theme.bar());
    Paragraph::new(lines.iter().map(|line| Line::from(printable(line))).collect::<Vec<_>>())
        .block(frame)
        .render(area, buffer);
}
