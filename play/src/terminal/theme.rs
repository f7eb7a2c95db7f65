//! Colours. Nothing depends on them alone: suits have symbols, and marked cards have signs.

use ratatui::style::{Color, Modifier, Style};
use spider_gym_env::Suit;

/// Why a card stands out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mark {
    Held,
    Destination,
    Hinted,
    JustMoved,
}

impl Mark {
    pub fn sign(self) -> char {
        match self {
            Self::Held => '<',
            Self::Destination => '+',
            Self::Hinted => '?',
            Self::JustMoved => '*',
        }
    }
}

#[derive(Clone, Copy)]
pub struct Theme {
    pub colour: bool,
    pub four_colours: bool,
}

impl Theme {
    pub fn from_environment() -> Self {
        Self {
            colour: std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty()),
            four_colours: false,
        }
    }

    fn paint(self, ink: u8, paper: u8) -> Style {
        if self.colour {
            Style::new().fg(Color::Indexed(ink)).bg(Color::Indexed(paper))
        } else {
            Style::new()
        }
    }

    pub fn felt(self) -> Style {
        self.paint(252, 22)
    }

    pub fn bar(self) -> Style {
        self.paint(252, 235)
    }

    pub fn refusal(self) -> Style {
        self.paint(231, 124).add_modifier(Modifier::BOLD)
    }

    pub fn announcement(self) -> Style {
        self.paint(16, 220).add_modifier(Modifier::BOLD)
    }

    pub fn back(self) -> Style {
        self.paint(153, 25)
    }

    /// A row of mixed suits has none.
    pub fn card(self, suit: Option<Suit>, mark: Option<Mark>, can_move: bool) -> Style {
        let ink = match (suit, self.four_colours) {
            (Some(Suit::Diamonds), true) => 20,
            (Some(Suit::Clubs), true) => 28,
            (Some(Suit::Hearts | Suit::Diamonds), _) => 160,
            (Some(_), _) => 16,
            (None, _) => 54,
        };
        let paper = match mark {
            Some(Mark::Held) => 220,
            Some(Mark::Destination) => 157,
            Some(Mark::Hinted) => 159,
            Some(Mark::JustMoved) => 229,
            None if can_move => 231,
            None => 251,
        };
        let emphasis = match mark {
            Some(Mark::Held | Mark::Destination) if !self.colour => Modifier::REVERSED,
            Some(_) => Modifier::BOLD,
            None => Modifier::empty(),
        };
        self.paint(ink, paper).add_modifier(emphasis)
    }
}
