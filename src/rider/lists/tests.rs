//! Tests of the decisions about lists, on records in memory.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::*;
use crate::{
    domain::{LandingDate, Sport, TrickDetail, TrickStatus},
    records::rider::StoredTrick,
    rider::{RiderError, test_data::TestRider},
};

fn by_title(title: &str) -> ListRef {
    ListRef::Name(title.into())
}

fn removal(title: &str, name: &str) -> UpdateList {
    let remove = vec![name.into()];
    UpdateList {
        list: by_title(title),
        title: None,
        is_public: None,
        owner: None,
        move_to: None,
        remove,
        sport: None,
        shown_bytes: usize::MAX,
    }
}

#[test]
fn a_name_takes_the_catalogues_spelling_and_a_typo_stays_as_written() {
    let mut rider = TestRider::new();
    let created = rider.create_list("Park", &["tre flip", "bs180", "kickflp"]).unwrap();
    assert_eq!(rider.trick_names(), ["360 Flip", "Backside 180", "kickflp"]);
    assert_eq!(created.tricks[2].candidates[0].name, "Kickflip");
}

#[test]
fn a_trick_that_has_got_a_sport_takes_in_no_more_rows_of_another() {
    let mut rider = TestRider::new();
    let list_id = rider.create_list("Park", &["Ollie"]).unwrap().list_id;
    let now = rider.context().now;
    for (name, sport) in
        [("Bunny Hop", None), ("Ollie", Some(Sport::Skateboarding)), ("Bunny Hop", None)]
    {
        let trick = StoredTrick { name: name.into(), sport, trickipedia_id: None };
        rider.tricks.lists.add_trick(&list_id, &trick, now).unwrap();
    }
    let tracked = rider.tricks.track(rider.context().catalog_tricks);
    assert_eq!(Vec::from_iter(tracked.iter().map(|trick| &trick.name)), ["Ollie", "Bunny Hop"]);
}

#[test]
fn the_other_names_decide_the_sport_of_a_shared_name() {
    let sport_of_first = |names: &[&str]| {
        TestRider::new().create_list("Park", names).map(|created| created.tricks[0].sport)
    };
    assert_eq!(sport_of_first(&["Ollie", "Method"]).unwrap(), Some(Sport::Snowboarding));
    assert_eq!(sport_of_first(&["Ollie"]).unwrap(), None);
    let two_sports = sport_of_first(&["Ollie", "Method", "Kickflip"]);
    assert!(matches!(two_sports, Err(RiderError::AmbiguousCatalogTrick { .. })));
}

#[test]
fn a_name_that_fits_two_sports_on_the_lists_needs_the_sport() {
    let mut rider = TestRider::new();
    rider.create_list("Street", &["Ollie", "Kickflip"]).unwrap();
    rider.create_list("Snow", &["Ollie", "Method"]).unwrap();

    let mut landing = TestRider::set_status("ollie", TrickStatus::Complete);
    assert!(matches!(rider.update(&landing), Err(RiderError::AmbiguousListedTrick { .. })));
    landing.sport = Some(Sport::Snowboarding);
    assert_eq!(rider.update(&landing).unwrap().list_titles, ["Snow"]);
}

#[test]
fn landing_a_trick_again_keeps_its_date() {
    let mut rider = TestRider::new();
    rider.create_list("Park", &["Kickflip"]).unwrap();
    let mut landing = TestRider::set_status("Kickflip", TrickStatus::Complete);
    landing.landed_on = LandingDate::parse("2026-01-05");
    assert!(rider.update(&landing).unwrap().changed);

    landing.landed_on = None;
    assert!(!rider.update(&landing).unwrap().changed);
    landing.landed_on = LandingDate::parse("2026-06-03");
    assert!(matches!(rider.update(&landing), Err(RiderError::LandingInFuture)));
}

#[test]
fn clearing_reports_only_the_details_that_were_there() {
    let mut rider = TestRider::new();
    rider.create_list("Park", &["Kickflip"]).unwrap();
    let mut update = TestRider::set_status("Kickflip", TrickStatus::Learning);
    update.notes = Some("Flick later".into());
    rider.update(&update).unwrap();

    update.notes = None;
    update.clear = vec![TrickDetail::Clip, TrickDetail::Notes];
    let updated = rider.update(&update).unwrap();
    assert_eq!([updated.before.notes, updated.after.notes], [Some("Flick later".into()), None]);
    assert!(!rider.update(&update).unwrap().changed);
}

/// Each inner slice holds spellings of one title, or of one trick.
const TITLES: &[&[&str]] = &[
    &["Week 1-2", "week 1 – 2"],
    &["Week 12", "WEEK12"],
    &["Backside tricks"],
    &["B's tricks", "b’s tricks"],
];
const TRICKS: &[&[&str]] = &[
    &["360 Flip", "tre flip", "Tre-Flip"],
    &["Backside 180", "bs 180", "B/S 180"],
    &["Ollie 1.2 m", "ollie 1.2m"],
    &["Ollie 12 m"],
    &["Señor Wobble", "senor wobble"],
];

/// Picks a group and one of its spellings.
fn pick(rng: &mut Rng, groups: &[&[&'static str]]) -> (usize, &'static str) {
    let group = rng.usize(..groups.len());
    (group, groups[group][rng.usize(..groups[group].len())])
}

fn group_of(groups: &[&[&str]], spelling: &str) -> usize {
    groups.iter().position(|spellings| spellings.contains(&spelling)).unwrap()
}

/// The model knows nothing of spelling: it is a set of statuses by title and trick, and a set of
/// the tricks that have ever been landed.
#[test]
fn any_run_of_writes_in_any_spelling_does_what_a_plain_model_does() {
    for seed in 0..30 {
        let mut rng = Rng::with_seed(seed);
        let mut rider = TestRider::new();
        let mut model_lists = BTreeSet::new();
        let mut model_tricks = BTreeMap::new();
        let mut model_landed = BTreeSet::new();

        for _ in 0..40 {
            let (list, title) = pick(&mut rng, TITLES);
            let (trick, name) = pick(&mut rng, TRICKS);
            match rng.u8(..8) {
                0 => {
                    let deleted = rider.decide(&DeleteList { list: by_title(title) });
                    assert_eq!(deleted.is_ok(), model_lists.remove(&list), "seed {seed}");
                    model_tricks.retain(|(on_list, _), _| *on_list != list);
                }
                1 => {
                    let removed = rider.decide(&removal(title, name));
                    let was_listed = model_tricks.remove(&(list, trick)).is_some();
                    assert_eq!(removed.is_ok(), was_listed, "seed {seed}");
                }
                2 | 3 => {
                    let status = [TrickStatus::Learning, TrickStatus::Complete][rng.usize(..2)];
                    let updated = rider.update(&TestRider::set_status(name, status));
                    let mut list_count = 0;
                    for ((_, listed), listed_status) in &mut model_tricks {
                        if *listed == trick {
                            *listed_status = status;
                            list_count += 1;
                            model_landed.extend((status == TrickStatus::Complete).then_some(trick));
                        }
                    }
                    let updated_count = updated.map_or(0, |updated| updated.list_titles.len());
                    assert_eq!(updated_count, list_count, "seed {seed}");
                }
                _ => {
                    let created = rider.create_list(title, &[name]).unwrap();
                    assert_eq!(created.is_new, model_lists.insert(list), "seed {seed}");
                    let is_landed = model_landed.contains(&trick);
                    let status = if is_landed { TrickStatus::Complete } else { TrickStatus::ToDo };
                    model_tricks.entry((list, trick)).or_insert(status);
                }
            }

            let mut stored = Vec::new();
            for item in rider.tricks.lists.all_items() {
                let place = (group_of(TITLES, &item.list.name()), group_of(TRICKS, &item.name));
                stored.push((place, item.fields.status()));
            }
            stored.sort();
            assert_eq!(stored, Vec::from_iter(model_tricks.clone()), "seed {seed}");
        }
    }
}
