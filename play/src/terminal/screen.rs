//! Draws the app, and says what lies at a place on the screen.

use itertools::Itertools;
use ratatui::Frame;
use ratatui::buffer::Buffer;
use ratatui::layout::{Constraint, Rect};
use ratatui::style::{Modifier, Style};
use ratatui::text::{Line, Span, Text};
use ratatui::widgets::{Block, Clear, Padding, Paragraph, Widget, Wrap};
use spider_gym_env::{COLUMNS, Move, Position};
use spider_gym_io::printable;

use super::app::{App, MOVES_PER_SECOND, Overlay};
use super::fold::{Pile, short};
use super::inspect;
use super::theme::{self, BACK, BAR, DESTINATION, HELD, HINTED, JUST_MOVED, Mark};
use crate::core::controller::Rival;
use crate::core::words;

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
    /// A column, and the number of cards from there to its end, if it is on a card.
    Cards(usize, Option<usize>),
}

/// The part of the screen that the game fills.
fn table_area(screen: Rect) -> Rect {
    screen.centered_horizontally(Constraint::Length(WIDTH))
}

/// A bot's plans take the rows above the message, as far as the cards can spare them.
fn thought(app: &App<'_>, screen: Rect) -> Vec<String> {
    let room = if app.showing.inspect { 0 } else { screen.height.saturating_sub(MIN_HEIGHT) };
    words::thought(&app.session).into_iter().take(room.into()).collect()
}

fn card_rows(app: &App<'_>, screen: Rect) -> usize {
    usize::from(screen.height.saturating_sub(CARDS_ROW + FOOT_ROWS)) - thought(app, screen).len()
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
    let (column, height) = (usize::from(x / PITCH), card_rows(app, screen));
    let position = app.session.game.position();
    let pile = pile(app, &position, column);
    let row = (CARDS_ROW..).zip(pile.rows(height)).find(|(row, _)| *row == y);
    let spot = Spot::Cards(column, row.map(|(_, cards)| pile.cards.len() - cards.start));
    (NUMBERS_ROW..CARDS_ROW + height as u16).contains(&y).then_some(spot)
}

pub fn draw(app: &App<'_>, frame: &mut Frame<'_>) {
    let (screen, buffer) = (frame.area(), frame.buffer_mut());
    if screen.width < WIDTH || screen.height < MIN_HEIGHT {
        let plea = format!("Make the window at least {WIDTH} by {MIN_HEIGHT}, or press q to quit.");
        return Paragraph::new(plea).wrap(Wrap { trim: true }).render(screen, buffer);
    }
    let (area, position) = (table_area(screen), app.session.game.position());
    buffer.set_style(screen, theme::FELT);
    draw_bars(app, screen, buffer);
    draw_shelf(app, &position, area, buffer);
    if app.showing.inspect {
        let middle = Rect { y: NUMBERS_ROW, height: area.height - NUMBERS_ROW - FOOT_ROWS, ..area };
        let text = inspect::given(&app.session).join("\n");
        Paragraph::new(text).wrap(Wrap { trim: false }).render(middle, buffer);
    } else {
        (0..COLUMNS).for_each(|at| draw_column(app, pile(app, &position, at), at, area, buffer));
    }
    if let Some(overlay) = &app.overlay {
        draw_overlay(app, overlay, screen, buffer);
    }
    if !app.theme.colour {
        buffer.set_style(screen, theme::COLOURLESS);
    }
}

/// A long title is cut short to show the player's name, but not to less than this.
const LEAST_TITLE: usize = 24;

fn draw_bars(app: &App<'_>, screen: Rect, buffer: &mut Buffer) {
    let (session, cursor) = (&app.session, app.session.cursor);
    let last_move = words::last_move(session, words::describe);
    let (message, style) = match (&app.reply, words::ending(session)) {
        (Err(cause), _) => (format!("{cause:#}"), theme::REFUSAL),
        (Ok(said), Some(end)) if said.is_empty() || *said == last_move => {
            (end, theme::ANNOUNCEMENT)
        }
        (Ok(said), _) => (said.clone(), BAR),
    };
    let place = match (session.is_persons_turn(), app.is_paused) {
        (true, _) => format!("moves {cursor}"),
        (false, true) => format!("paused  move {cursor} of {}", session.line.len()),
        (false, false) => format!("{}/s  move {cursor}", MOVES_PER_SECOND[app.speed]),
    };
    let tally = Line::from(format!("  {place}  score {} ", session.score()));
    let mut bar = |y: u16, text: &str, style: Style| {
        let row = Rect { y, height: 1, ..screen };
        buffer.set_style(row, style);
        Line::from(format!(" {}", printable(text))).render(table_area(row), buffer);
    };
    let (title, player) =
        (words::full_title(&session.header, &session.details), format!(" · {}", session.player()));
    let taken = 1 + tally.width() + Line::from(player.as_str()).width();
    let room = usize::from(table_area(screen).width).saturating_sub(taken).max(LEAST_TITLE);
    let shown: String = match title.chars().count() > room {
        true => title.chars().take(room - 1).chain(['…']).collect(),
        false => title,
    };
    bar(0, &(shown + &player), BAR);
    for (y, line) in (0..screen.height - FOOT_ROWS).rev().zip(thought(app, screen).iter().rev()) {
        bar(y, line, BAR);
    }
    bar(screen.height - 2, &words::with_symbols(&message), style);
    let keys = if session.is_persons_turn() { PLAYING_KEYS } else { WATCHING_KEYS };
    bar(screen.height - 1, keys, BAR.add_modifier(Modifier::DIM));

    tally.right_aligned().render(table_area(screen), buffer);
}

fn draw_shelf(app: &App<'_>, position: &Position, area: Rect, buffer: &mut Buffer) {
    let view = app.session.view();
    let mut put = |mut x: u16, name: &str, cards: Vec<Span<'_>>| {
        for span in [Span::raw(name)].iter().chain(&cards) {
            x = buffer.set_span(x, SHELF_ROW, span, WIDTH).0 + 1;
        }
    };
    let peeked = |&card| Span::styled(short(card), BACK);
    let mut stock = match (view.deals_left(), app.showing.hidden) {
        (0, _) => vec!["empty".into()],
        (deals, false) => vec![Span::styled("░░░", BACK); deals],
        (_, true) => position.stock[..COLUMNS].iter().map(peeked).collect(),
    };
    if app.session.hint == Some(Move::Deal) {
        stock.push(Span::styled(" ? ", app.theme.card(None, Some(HINTED), true)));
    }
    put(area.x + 1, "stock", stock);

    let face = |suit| app.theme.card(Some(suit), None, true);
    let runs =
        words::runs(view).map(|suit| Span::styled(format!(" {} ", suit.symbol()), face(suit)));
    put(area.right() - 37, "runs", runs.pad_using(8, |_| " · ".into()).collect());
}

fn draw_column(app: &App<'_>, pile: Pile<'_>, column: usize, area: Rect, buffer: &mut Buffer) {
    let x = area.x + PITCH * column as u16;
    let number = if column == COLUMNS - 1 { "10(0)".to_owned() } else { (column + 1).to_string() };
    let (number, style) = match app.focus == Some(column) && app.session.is_persons_turn() {
        true => (format!("[{number}]"), Style::new().add_modifier(Modifier::REVERSED)),
        false => (number, Style::new()),
    };
    buffer.set_string(x, NUMBERS_ROW, format!("{number:^7}"), style);

    let sign = |mark: Option<Mark>| mark.map_or(' ', |mark| mark.0);
    if pile.cards.is_empty() {
        let mark = mark(app, column, 0).filter(|&mark| mark != JUST_MOVED);
        let style = mark.map_or(Style::new(), |_| app.theme.card(None, mark, true));
        buffer.set_string(x, CARDS_ROW, format!("[  {}  ]", sign(mark)), style);
    }
    for (y, row) in (CARDS_ROW..).zip(pile.rows(card_rows(app, area))) {
        let label = pile.label(row.clone());
        if row.start < pile.face_down {
            let text = if label.is_empty() { "░".repeat(7) } else { format!("{label:^7}") };
            buffer.set_string(x, y, text, BACK);
            continue;
        }
        let suit = pile.cards[row.clone()].iter().map(|card| card.suit()).all_equal_value().ok();
        let mark = mark(app, column, pile.cards.len() - row.end);
        let style = app.theme.card(suit, mark, pile.cards.len() - row.start <= pile.block);
        let label = if row.len() == 1 { format!(" {label}") } else { label };
        buffer.set_string(x, y, format!("{label:<6}{}", sign(mark)), style);
    }
}

/// The mark of a row on which `depth` cards lie.
fn mark(app: &App<'_>, column: usize, depth: usize) -> Option<Mark> {
    let (session, view) = (&app.session, app.session.view());
    let is_here = |other: u8| usize::from(other) == column;
    // A move that has completed a run has left no card to mark.
    let last = session
        .last
        .filter(|(played, before)| *played == Move::Deal || before.runs() == view.runs());
    let (mark, cards) = match (session.selection, session.hint, last.map(|(played, _)| played)) {
        (Some(held), ..) if held.column == column => (HELD, held.count),
        (Some(held), ..) => (DESTINATION, held.to(view, column).is_ok().into()),
        (_, Some(Move::Shift { from, count, .. }), _) if is_here(from) => (HINTED, count.into()),
        (_, Some(Move::Shift { to, .. }), _) => (HINTED, is_here(to).into()),
        (.., Some(Move::Shift { to, count, .. })) if is_here(to) => (JUST_MOVED, count.into()),
        (.., Some(Move::Deal)) => (JUST_MOVED, 1),
        _ => return None,
    };
    (depth < cards).then_some(mark)
}

fn draw_overlay(app: &App<'_>, overlay: &Overlay, screen: Rect, buffer: &mut Buffer) {
    let text = Text::from(match overlay {
        Overlay::Help => HELP.to_owned(),
        Overlay::Review => app.reviewed.iter().flat_map(|reviewed| &reviewed.lines).join("\n"),
        Overlay::ConfirmResign => "Give up this game? Press y to resign.".to_owned(),
        Overlay::Rivals(rivals) => {
            let width =
                rivals.iter().map(|rival| rival.agent.chars().count()).fold(0, usize::max).min(24);
            let rows = rivals.iter().zip(1..).map(|(Rival { agent, result, .. }, key)| {
                printable(&format!("{key}  {agent:width$.width$}  {result}"))
            });
            let ending = printable(&words::ending(&app.session).unwrap_or_default());
            let keys = "A number watches that bot.  v review  n next deal  u undo  q quit";
            format!("{ending}\n\nThe bots on this deal:\n{}\n\n{keys}", rows.format("\n"))
        }
    });
    let [width, height] =
        [text.width() + 4, text.height() + 2].map(|cells| Constraint::Length(cells as u16));
    let area = screen.centered(width, height);
    Clear.render(area, buffer);
    let frame = Block::bordered().padding(Padding::horizontal(1)).style(BAR);
    Paragraph::new(text).block(frame).render(area, buffer);
}
