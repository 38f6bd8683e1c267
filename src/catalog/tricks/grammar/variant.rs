//! A trick that the catalogue lacks, but whose name is made of tricks that it has.

use std::sync::Arc;

use super::{
    forms::{Part, capitalized},
    modifiers::Modifier,
};
use crate::domain::{Difficulty, Sport, Vocabulary, records::Trick};

pub struct Variant<'a> {
    /// The same for every spelling, such as "skateboarding:backside smithgrind". It is never
    /// stored, and what follows the colon is itself a name of the variant.
    pub id: String,
    pub name: String,
    pub sport: Sport,
    pub(in crate::catalog::tricks) parts: Vec<Part<'a>>,
}

/// A part of a combination, and how it was joined to the one before it.
pub struct JoinedPart<'a> {
    pub follows_to: bool,
    pub part: Part<'a>,
}

impl<'a> Variant<'a> {
    pub(super) fn new(joined: Vec<JoinedPart<'a>>, ends_with_out: bool, sport: Sport) -> Self {
        let mut id = format!("{}:", sport.name());
        let mut name = String::new();
        for (position, JoinedPart { follows_to, part }) in joined.iter().enumerate() {
            if position > 0 {
                // A "kickflip to manual" is a kickflip manual. In other sports a "180 barspin" is
                // done in one jump, and a "180 to barspin" in two.
                let is_sequence = *follows_to || sport == Sport::Skateboarding;
                id.push_str(if is_sequence { " to " } else { " " });
                name.push_str(if *follows_to { " to " } else { " " });
            }
            id.extend(part.modifiers.iter().flat_map(|modifier| [modifier.word(), " "]));
            id.push_str(&part.base_key);
            name.push_str(&name_of_part(part, sport));
        }
        if ends_with_out {
            name.push_str(" Out");
        }
        Self { id, name, sport, parts: joined.into_iter().map(|it| it.part).collect() }
    }

    /// The catalogue's tricks that it is made of, in order.
    pub fn bases(&self) -> impl Iterator<Item = &'a Arc<Trick>> {
        self.parts.iter().map(|part| part.nearest)
    }

    /// It is one level above its hardest base, unless it is only one side of that.
    pub fn difficulty(&self) -> Option<Difficulty> {
        let hardest = self.bases().filter_map(|base| base.difficulty).max()?;
        let harder = Difficulty::all().find(|level| *level > hardest);
        harder.filter(|_| self.sideless_trick().is_none()).or(Some(hardest))
    }

    /// The trick of which this is only one side. Whoever has a back smith has a Smith Grind.
    pub fn sideless_trick(&self) -> Option<&'a Arc<Trick>> {
        let [part] = self.parts.as_slice() else { return None };
        let adds_only_a_side = part.added.iter().eq(part.added.side) && !part.is_other_spin;
        (adds_only_a_side && !part.nearest_has_side).then_some(part.nearest)
    }
}

/// It has the side that was written, even where the catalogue leaves that out.
pub(super) fn name_of_part(part: &Part, sport: Sport) -> String {
    let modifiers = part.modifiers.with(part.written_side);
    let mut words: Vec<String> = modifiers.iter().map(|it| capitalized(it.word())).collect();
    let is_cab = modifiers.iter().eq([Modifier::Switch, Modifier::Frontside])
        && sport == Sport::Snowboarding
        && part.base_key.parse::<u32>().is_ok();
    if is_cab {
        words = vec!["Cab".into()];
    }
    words.push(part.base_name.clone());
    words.join(" ")
}
