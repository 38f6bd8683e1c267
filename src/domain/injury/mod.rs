//! Tells from its words alone whether a fact is a current injury, and where the injury is.
//!
//! The app saves facts with no kind, and the embedding model may be absent, so this goes by rules.
//! A clause is an injury if it names one ("concussion"), or harms a body part ("rolled my ankle").
//! A later clause may say that it has healed. In doubt it is an injury, as that is the safer error.

mod terms;
#[cfg(test)]
mod tests;

use serde::Deserialize;

use terms::{Term, terms_of};

const CLAUSE_ENDS: [char; 10] = ['.', ',', ';', '!', '?', '(', '\n', '—', '。', '、'];
const CONJUNCTIONS: [&str; 5] = [" but ", " and ", " though ", " although ", " so "];
/// How many terms before a word can take it back, as "not" does in "not yet fully healed".
const QUALIFIER_REACH: usize = 3;
/// A clause's subject is among this many terms at its start.
const SUBJECT_REACH: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BodyArea {
    /// From the hip to the toes.
    Leg,
    /// From the collarbone to the fingers.
    Arm,
    Head,
    /// The neck, back and ribs.
    Trunk,
    Unknown,
}

/// What a text says of the rider's health.
#[derive(Debug, PartialEq)]
pub enum Health {
    NotMentioned,
    /// It speaks of an injury only to say that it is over.
    Healed,
    /// There is at least one area, and `Unknown` is never beside another.
    Injured(Vec<BodyArea>),
}

impl Health {
    pub fn described_in(text: &str) -> Self {
        let mut injured: Vec<BodyArea> = Vec::new();
        let mut has_healed = false;
        let mut subject = Vec::new();
        let mut follows_injury = false;

        for clause in clauses_of(text).iter().filter(|clause| !clause.is_about_someone_else()) {
            let named = clause.areas();
            if clause.says_healed() {
                // "It has healed" is about the part that was named last, if there was one.
                let healed = if named.is_empty() { &subject } else { &named };
                let is_healed = |area: &BodyArea| healed.is_empty() || healed.contains(area);
                injured.retain(|area| *area != BodyArea::Unknown && !is_healed(area));
                has_healed = true;
                follows_injury = false;
            } else if clause.reports_injury(!subject.is_empty()) {
                injured.extend(if named.is_empty() { &subject } else { &named });
                injured.push(BodyArea::Unknown);
                follows_injury = true;
            } else if follows_injury && clause.only_names_parts() {
                injured.extend(&named);
            }
            if !named.is_empty() {
                subject = named;
            }
        }

        match (injured.is_empty(), has_healed) {
            (false, _) => Self::Injured(distinct_areas(injured)),
            (true, true) => Self::Healed,
            (true, false) => Self::NotMentioned,
        }
    }
}

/// The areas that a text names, for one that is already known to be about an injury.
pub fn areas_named_in(text: &str) -> Vec<BodyArea> {
    let mut areas = Vec::new();
    for term in clauses_of(text).into_iter().flat_map(|clause| clause.terms) {
        if let Term::Injury(area) | Term::Part(area) | Term::DoubtfulPart(area) = term {
            areas.push(area);
        }
    }
    distinct_areas(areas)
}

fn distinct_areas(areas: Vec<BodyArea>) -> Vec<BodyArea> {
    let mut distinct = Vec::new();
    for area in areas {
        if area != BodyArea::Unknown && !distinct.contains(&area) {
            distinct.push(area);
        }
    }
    if distinct.is_empty() { vec![BodyArea::Unknown] } else { distinct }
}

fn clauses_of(text: &str) -> Vec<Clause> {
    let mut text = text.to_ascii_lowercase();
    for conjunction in CONJUNCTIONS {
        // `replace` would copy the text even where there is nothing to replace.
        if text.contains(conjunction) {
            text = text.replace(conjunction, ",");
        }
    }
    text.split(CLAUSE_ENDS).map(Clause::new).collect()
}

struct Clause {
    terms: Vec<Term>,
}

impl Clause {
    /// Settles which words are body parts here. In "knee pads" and "back smith", none is.
    fn new(text: &str) -> Self {
        let written = Self { terms: terms_of(text) };
        let is_about_technique = written.terms.contains(&Term::Technique);
        let mut terms = written.terms.clone();
        for (position, term) in terms.iter_mut().enumerate() {
            let (Term::Part(area) | Term::DoubtfulPart(area)) = *term else { continue };
            let names_next_word = matches!(
                written.terms.get(position + 1),
                Some(Term::Thing | Term::Part(_) | Term::DoubtfulPart(_))
            );
            let is_doubtful = is_about_technique || *term == Term::DoubtfulPart(area);
            if names_next_word {
                *term = Term::Link;
            } else if written.is_beside_harm(position) {
                *term = Term::Part(area);
            } else if is_doubtful {
                *term = Term::DoubtfulPart(area);
            }
        }
        Self { terms }
    }

    fn areas(&self) -> Vec<BodyArea> {
        let mut areas = Vec::new();
        for term in &self.terms {
            match *term {
                Term::Injury(BodyArea::Unknown) => {}
                Term::Injury(area) | Term::Part(area) => areas.push(area),
                _ => {}
            }
        }
        areas
    }

    fn is_about_someone_else(&self) -> bool {
        let mut subject = self.terms.iter().take(SUBJECT_REACH);
        let first = subject.find(|term| !matches!(term, Term::Link | Term::Other));
        first == Some(&Term::SomeoneElse) && !self.terms.contains(&Term::Own)
    }

    /// As the second half of "hurt my knee and my wrist" does.
    fn only_names_parts(&self) -> bool {
        self.terms.iter().all(|term| matches!(term, Term::Part(_) | Term::Link))
    }

    fn says_healed(&self) -> bool {
        for (position, term) in self.terms.iter().enumerate() {
            let mut qualifiers = self.before(position).take(QUALIFIER_REACH);
            let takes_back = |term| matches!(term, Term::Negation | Term::Unfinished);
            if *term == Term::Healed && !qualifiers.any(takes_back) {
                return true;
            }
        }
        let has_ceased = self.terms.contains(&Term::Ceased) && !self.terms.contains(&Term::Cause);
        has_ceased && self.terms.iter().copied().any(is_harm)
    }

    /// `part_was_named` says that an earlier clause named a body part, which "it" may stand for.
    fn reports_injury(&self, part_was_named: bool) -> bool {
        let has_part = part_was_named || !self.areas().is_empty();
        for (position, term) in self.terms.iter().enumerate() {
            let is_injury = match term {
                Term::Injury(_) => true,
                Term::Harm => has_part && !self.harms_a_thing(position),
                // Healing that is not finished means that there is still something to heal.
                Term::Healed if has_part => return true,
                _ => false,
            };
            if is_injury && self.has_happened(position) {
                return true;
            }
        }
        false
    }

    /// Whether the harm at this position is neither denied nor only feared.
    fn has_happened(&self, position: usize) -> bool {
        for (distance, term) in self.before(position).enumerate() {
            match term {
                Term::Cause => return true,
                Term::Fear => return false,
                Term::Negation if distance < QUALIFIER_REACH => return false,
                _ => {}
            }
        }
        true
    }

    fn harms_a_thing(&self, position: usize) -> bool {
        let neighbours = self.neighbours(position);
        let touches_part = neighbours.iter().any(|term| matches!(term, Some(Term::Part(_))));
        !touches_part && neighbours.contains(&Some(Term::Thing))
    }

    fn is_beside_harm(&self, position: usize) -> bool {
        self.neighbours(position).into_iter().flatten().any(is_harm)
    }

    /// The nearest term on each side that is more than a linking word.
    fn neighbours(&self, position: usize) -> [Option<Term>; 2] {
        let matters = |term: &Term| *term != Term::Link;
        [self.before(position).find(matters), self.after(position).find(matters)]
    }

    /// The nearest comes first.
    fn before(&self, position: usize) -> impl Iterator<Item = Term> {
        self.terms.iter().take(position).rev().copied()
    }

    fn after(&self, position: usize) -> impl Iterator<Item = Term> {
        self.terms.iter().skip(position + 1).copied()
    }
}

fn is_harm(term: Term) -> bool {
    matches!(term, Term::Harm | Term::Injury(_))
}
