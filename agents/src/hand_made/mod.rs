//! What a position is worth: a weighted sum of hand-made features, nearly all of single columns.

mod accumulator;
mod census;
mod file;
mod ranks;
mod shape;
mod terms;
mod weights;

pub(crate) use accumulator::{Accumulator, score_of};
pub use accumulator::{FeatureCounts, chance, log_odds};
pub(crate) use census::Census;
pub(crate) use file::Modes;
pub use file::mode_index;
pub(crate) use ranks::RankSet;
pub(crate) use shape::{Ends, Shape};
use spider_gym_env::{COLUMNS, Card, RANKS, View};
pub(crate) use terms::Terms;
pub use weights::{Flat, Phase, Tapered, Weights};

/// Values the positions that can be reached from one view without seeing a card.
#[derive(Clone, Copy, Default)]
pub(crate) struct Evaluator {
    pub terms: Terms,
    pub census: Census,
}

impl Evaluator {
    pub fn new(terms: Terms, view: &View) -> Self {
        Self { terms, census: Census::of(view) }
    }

    /// The log-odds of winning from a view that is about to be dealt on.
    pub fn leaf(&self, view: &View, sum: &mut impl Accumulator) {
        let mut ends = Ends::default();
        for column in view.tableau().columns() {
            let mut shape = Shape::bare(column.face_down());
            self.face_down(shape, sum);
            for &card in column.face_up() {
                self.card(card, shape, sum);
                shape = shape.with(card);
            }
            self.column(shape, sum);
            ends = ends + shape.ends();
        }
        self.beyond_columns(ends, view.runs(), view.deals_left(), sum);
    }

    /// What a leaf value adds to the sum of its columns.
    pub fn beyond_columns(
        &self,
        ends: Ends,
        runs: usize,
        deals_left: usize,
        sum: &mut impl Accumulator,
    ) {
        (0..runs).for_each(|_| self.run(sum));
        self.table(ends, sum);
        // Only relaxed dealing, which is not tuned for, leaves a column empty. It will hold one
        // card, where a loose column will hold a card too many.
        sum.add(self.terms.loose[0], 2 * ends.empty());
        sum.pick(&self.terms.constant, deals_left.saturating_sub(1) as u8);
        for missing in self.census.missing {
            sum.pick(&self.terms.suit_with_missing, missing);
        }
    }

    /// A column's face-down cards.
    pub fn face_down(&self, shape: Shape, sum: &mut impl Accumulator) {
        sum.each(&self.terms.face_down, shape.face_down.into());
    }

    /// A face-up card, and how it lies on the column under it.
    #[inline(always)]
    pub fn card(&self, card: Card, under: Shape, sum: &mut impl Accumulator) {
        let (terms, rank) = (&self.terms, card.rank() - 1);
        match under.top {
            Some(top) if card.joins(top) => {
                sum.add(terms.suited_link, 1);
                sum.pick(&terms.suited_rank, rank);
                sum.add(terms.longer_block, under.block - 1);
                sum.pick(&terms.nth_link, under.block - 1);
                sum.pick(&terms.link_with_missing, self.census.missing[card.suit() as usize]);
                sum.add(terms.suited_over_hidden, under.face_down > 0);
                return;
            }
            Some(top) if card.goes_on(top) => {
                sum.add(terms.mixed_link, 1);
                sum.pick(&terms.mixed_rank, rank);
                sum.add(terms.mixed_on_block, under.block - 1);
                sum.pick(&terms.mixed_over_breaks, under.sequences - 1);
                return;
            }
            Some(top) => {
                let step = (i32::from(card.rank()) - i32::from(top.rank())).clamp(-3, 2);
                // A step of -1 would be a link, so the list has no entry for it.
                sum.add(terms.any_break, 1);
                sum.pick(&terms.break_rank, rank);
                sum.pick(&terms.covered_rank, top.rank() - 1);
                sum.pick(&terms.break_step, (step + 2 + i32::from(step < 0)) as u8);
                sum.add(terms.break_on_block, under.block - 1);
                sum.add(terms.break_on_cards, under.face_up);
                sum.add(terms.break_over_king, under.has(Card::KING));
                sum.add(terms.break_over_host, under.has(card.rank() + 1));
            }
            None if under.face_down > 0 => sum.pick(&terms.rank_on_hidden, rank),
            None => sum.pick(&terms.rank_on_floor, rank),
        }
        if card.rank() == Card::KING {
            sum.add(terms.king_over_king, under.has(Card::KING));
            sum.add(terms.king_on_obstacles, under.face_down + under.sequences);
        } else {
            sum.add(terms.head_surplus, self.census.surplus(card));
            sum.add(terms.head_hosts, self.census.hosts(card));
        }
    }

    /// A column as a whole.
    #[inline(always)]
    pub fn column(&self, shape: Shape, sum: &mut impl Accumulator) {
        let terms = &self.terms;
        let Some(top) = shape.top else {
            if shape.face_down > 0 {
                sum.add(terms.uncovered, 1);
                sum.pick(&terms.uncovered_with, shape.face_down - 1);
            }
            return;
        };
        sum.pick(&terms.obstacles, shape.face_down + shape.sequences - 1);
        if shape.face_down > 0 {
            sum.pick(&terms.blocks_on_hidden, shape.blocks - 1);
            sum.add(terms.king_on_hidden, shape.has(Card::KING));
            sum.pick(&terms.sequences_on_hidden, shape.sequences - 1);
        } else {
            sum.pick(&terms.blocks_on_floor, shape.blocks - 1);
        }
        sum.pick(&terms.last_blocks, shape.last_blocks - 1);
        sum.add(terms.last_links, shape.block - 1);
        sum.pick(&terms.top_rank, top.rank() - 1);
    }

    /// The part that is no sum over columns.
    #[inline(always)]
    pub fn table(&self, ends: Ends, sum: &mut impl Accumulator) {
        sum.each(&self.terms.empty, ends.empty());
        sum.each(&self.terms.loose, ends.loose());
        self.turns(ends.uncovered(), ends.empty() > 0, sum);
        self.meetings(ends, sum);
    }

    fn turns(&self, uncovered: i32, has_space: bool, sum: &mut impl Accumulator) {
        sum.each(&self.terms.turns, uncovered);
        sum.add(self.terms.turn_with_space, (uncovered > 0) & has_space);
    }

    /// What that has beside its counts of columns.
    #[inline(always)]
    pub fn meetings(&self, ends: Ends, sum: &mut impl Accumulator) {
        let (terms, hosted, heads) = (&self.terms, ends.hosted(), ends.heads());
        sum.add(terms.open_rank, hosted.len());
        sum.add(terms.head_rank, heads.len());
        sum.add(terms.waiting_move, ends.waiting_moves());
        sum.add_sixteenths(terms.odds_hosted, self.census.odds(hosted));
        sum.add_sixteenths(terms.odds_hosting, self.census.odds(heads.one_higher()));
    }

    /// The scores of those counts, for a search to look up: of empty and loose columns, and of turns
    /// without and with a space.
    pub fn counts(&self) -> [[i32; 16]; 4] {
        let mut scores = [[0; 16]; 4];
        for count in 0..=COLUMNS {
            let [empty, loose, turns, with_space] = scores.each_mut().map(|own| &mut own[count]);
            empty.each(&self.terms.empty, count as i32);
            loose.each(&self.terms.loose, count as i32);
            self.turns(count as i32, false, turns);
            self.turns(count as i32, true, with_space);
        }
        scores
    }

    /// What a plan commits to before its first card turns, which is best put off until then.
    pub fn first_turn(&self, start: Ends, ends: Ends, face_down: u8, sum: &mut impl Accumulator) {
        let change = |count: fn(Ends) -> i32| count(ends) - count(start);
        let terms = &self.terms;
        sum.add(terms.empty_by_turn, change(Ends::empty));
        sum.add(terms.open_by_turn, change(|ends| ends.hosted().len()));
        sum.add(terms.waiting_by_turn, change(Ends::waiting_moves));
        sum.add(terms.sequences_by_turn, ends.sequences - start.sequences);
        sum.add(terms.blocks_by_turn, ends.blocks - start.blocks);
        sum.add(terms.hidden_under_turn, face_down - 1);
    }

    /// A run that has left.
    #[cold]
    #[inline(never)]
    pub fn run(&self, sum: &mut impl Accumulator) {
        let (terms, links) = (&self.terms, RANKS as i32 - 1);
        sum.add(terms.run, 1);
        sum.add(terms.suited_link, links);
        sum.add(terms.link_with_missing[0], links);
        sum.add(terms.longer_block, links * (links - 1) / 2);
        sum.each(&terms.suited_rank, links);
        sum.each(&terms.nth_link, links);
    }
}
