//! How consistent one trick is, week by week, and whether that is improving.

use jiff::ToSpan;

use super::{DiaryIndex, selection::Selection};
use crate::{
    domain::{Day, LandingDate, Result, Sport},
    records::rider::{RiderSession, diary_index::Totals},
};

/// Half a year's picture, or up to two years' for a caller who says where to begin.
const DEFAULT_WEEKS: usize = 26;
const MAX_WEEKS: usize = 106;
/// A rate that moves by less than this is called steady.
const STEADY_MARGIN: f64 = 0.05;

pub struct TrickFigures {
    pub name: String,
    pub sport: Option<Sport>,
    /// These two are over all time, whatever was selected. Ticks on lists count as landings.
    pub first_landed_on: Option<LandingDate>,
    pub first_landed_spot: Option<String>,
    pub last_ridden_on: Option<Day>,
    /// The latest weeks in which it was ridden, oldest first.
    pub weeks: Vec<WeekFigures>,
    pub has_earlier_weeks: bool,
}

pub struct WeekFigures {
    pub monday: Day,
    pub totals: Totals,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trend {
    Improving,
    Steady,
    Declining,
}

/// The share of attempts that were landed, or `None` if no attempt was counted.
pub fn rate_of(totals: &Totals) -> Option<f64> {
    (totals.attempts > 0).then(|| totals.landed_of_attempts as f64 / totals.attempts as f64)
}

impl TrickFigures {
    /// Compares the later half of the weeks that have a rate with the earlier half.
    pub fn trend(&self) -> Option<Trend> {
        let rated: Vec<_> = self.weeks.iter().filter(|week| week.totals.attempts > 0).collect();
        let rate_over = |weeks: &[&WeekFigures]| {
            let mut totals = Totals::default();
            weeks.iter().for_each(|week| totals.add(week.totals));
            rate_of(&totals)
        };
        let (earlier, later) = rated.split_at(rated.len() / 2);
        Some(match rate_over(later)? - rate_over(earlier)? {
            change if change >= STEADY_MARGIN => Trend::Improving,
            change if change <= -STEADY_MARGIN => Trend::Declining,
            _ => Trend::Steady,
        })
    }
}

impl DiaryIndex {
    /// Fills in the weeks, and the last day on which the selection's tricks were ridden.
    pub(super) async fn add_weeks(
        &mut self,
        session: &RiderSession,
        selection: &Selection,
        figures: &mut TrickFigures,
    ) -> Result<()> {
        let subjects = selection.tricks.iter().flatten().filter_map(|id| self.summary.get(*id));
        figures.last_ridden_on = subjects.filter_map(|subject| subject.last_day).max();

        let max_weeks = if selection.from.is_some() { MAX_WEEKS } else { DEFAULT_WEEKS };
        let TrickFigures { weeks, has_earlier_weeks, .. } = figures;
        let expected_months = max_weeks / 4 + 2;
        self.visit_rows(session, selection, None, expected_months, |row| {
            let monday = monday_of(row.position.day);
            if weeks.last().is_none_or(|week| week.monday != monday) {
                *has_earlier_weeks = weeks.len() == max_weeks;
                if *has_earlier_weeks {
                    return false;
                }
                weeks.push(WeekFigures { monday, totals: Totals::default() });
            }
            if let Some(week) = weeks.last_mut() {
                week.totals.add(selection.add_up([row]));
            }
            true
        })
        .await?;
        weeks.reverse();
        Ok(())
    }
}

fn monday_of(Day(date): Day) -> Day {
    Day(date.saturating_sub(date.weekday().to_monday_zero_offset().days()))
}
