//! Cuts oversized records as they enter the catalogue.
//!
//! The app can store megabytes in one field. Nobody could read that in a reply, and every search
//! that touched the record would pay for it. The stored document is not changed.

use crate::domain::records::{
    Edge, Event, Film, Knowledge, Place, Spot, SpotTrick, Trick, Tutorial,
};

/// For a name, a title or a label.
const MAX_LABEL_CHARS: usize = 250;
/// For a description, and for all the items of a list together.
const MAX_TEXT_CHARS: usize = 20_000;
const MAX_LINK_BYTES: usize = 2_000;
const MAX_ITEMS: usize = 200;

pub fn spot(mut spot: Spot) -> Spot {
    cut(&mut spot.name, MAX_LABEL_CHARS);
    cut_place(&mut spot.place);
    cut_labels([&mut spot.category, &mut spot.park_type, &mut spot.credit]);
    cut_lists([&mut spot.aliases, &mut spot.tags], MAX_LABEL_CHARS);
    cut_text(&mut spot.description);
    drop_long_links([&mut spot.website, &mut spot.image_url]);
    spot
}

pub fn spot_trick(mut entry: SpotTrick) -> SpotTrick {
    cut(&mut entry.trick, MAX_LABEL_CHARS);
    cut_labels([&mut entry.skater]);
    drop_long_links([&mut entry.source_url, &mut entry.video_url]);
    entry
}

pub fn trick(mut trick: Trick) -> Trick {
    cut(&mut trick.name, MAX_LABEL_CHARS);
    cut_labels([&mut trick.category, &mut trick.credit]);
    cut_lists([&mut trick.aliases], MAX_LABEL_CHARS);
    cut_text(&mut trick.description);
    let advice = [&mut trick.steps, &mut trick.tips, &mut trick.common_mistakes, &mut trick.safety];
    cut_lists(advice, MAX_TEXT_CHARS);
    drop_long_links([&mut trick.slug]);

    trick.tutorials.retain(|tutorial| tutorial.url.len() <= MAX_LINK_BYTES);
    trick.tutorials.truncate(MAX_ITEMS);
    for Tutorial { title, platform, .. } in &mut trick.tutorials {
        cut_labels([title, platform]);
    }
    for edges in [&mut trick.prerequisites, &mut trick.next_steps, &mut trick.related] {
        edges.truncate(MAX_ITEMS);
        for reason in edges.iter_mut().filter_map(|Edge { reason, .. }| reason.as_mut()) {
            cut(reason, 2 * MAX_LABEL_CHARS);
        }
    }
    trick
}

pub fn event(mut event: Event) -> Event {
    cut(&mut event.title, MAX_LABEL_CHARS);
    cut_place(&mut event.place);
    cut_labels([&mut event.timezone, &mut event.series, &mut event.organizer, &mut event.venue]);
    cut_labels([&mut event.registration_status, &mut event.credit]);
    cut_text(&mut event.description);
    drop_long_links([&mut event.slug, &mut event.registration_url]);
    event
}

pub fn film(mut film: Film) -> Film {
    cut(&mut film.title, MAX_LABEL_CHARS);
    cut_labels([&mut film.produced_by, &mut film.credit]);
    cut_lists([&mut film.riders, &mut film.tags], MAX_LABEL_CHARS);
    cut_text(&mut film.description);
    drop_long_links([&mut film.slug, &mut film.thumbnail_url, &mut film.youtube_url]);
    film
}

pub fn knowledge(mut entry: Knowledge) -> Knowledge {
    cut(&mut entry.title, MAX_LABEL_CHARS);
    cut(&mut entry.text, MAX_TEXT_CHARS);
    cut_labels([&mut entry.credit]);
    drop_long_links([&mut entry.url]);
    entry
}

/// Ends the text with an ellipsis if it is longer than `max_chars`.
fn cut(text: &mut String, max_chars: usize) {
    if text.len() > max_chars
        && let Some((end, _)) = text.char_indices().nth(max_chars)
    {
        *text = format!("{}…", &text[..end]);
    }
}

fn cut_text(text: &mut Option<String>) {
    if let Some(text) = text {
        cut(text, MAX_TEXT_CHARS);
    }
}

fn cut_labels<const N: usize>(labels: [&mut Option<String>; N]) {
    for label in labels.into_iter().flatten() {
        cut(label, MAX_LABEL_CHARS);
    }
}

fn cut_place(place: &mut Place) {
    cut_labels([&mut place.city, &mut place.state, &mut place.country]);
}

fn cut_lists<const N: usize>(lists: [&mut Vec<String>; N], max_item_chars: usize) {
    for list in lists {
        let mut chars_so_far = 0;
        list.truncate(MAX_ITEMS);
        list.retain_mut(|item| {
            let has_room = chars_so_far < MAX_TEXT_CHARS;
            cut(item, max_item_chars);
            chars_so_far += item.chars().count();
            has_room
        });
        list.shrink_to_fit();
    }
}

/// Part of a link leads nowhere, so a link is kept whole or not at all.
fn drop_long_links<const N: usize>(links: [&mut Option<String>; N]) {
    for link in links {
        link.take_if(|link| link.len() > MAX_LINK_BYTES);
    }
}
