//! `events`: dated contests, jams and premieres.

use bson::{Document, doc};
use jiff::{Timestamp, civil, tz::TimeZone};

use super::{
    fields::{CREDIT, RestrictedField, read_coordinates, read_sports, sport_names},
    kind::{CatalogRecord, PublicValue, WritableRecord},
};
use crate::{
    domain::{
        Coordinates,
        records::{Event, Place},
    },
    records::collections::Collection,
    store::{Fields, date_value, id_value},
};

const START_OF_DAY: civil::Time = civil::time(0, 0, 0, 0);
const END_OF_DAY: civil::Time = civil::time(23, 59, 59, 0);

const REGISTRATION_STATUS: RestrictedField = RestrictedField {
    path: "participation.registrationStatus",
    allowed: &["open", "unknown", "invite_only", "federation_only"],
    fallback: "unknown",
    own_path: "participation.mcpRegistrationStatus",
};

impl CatalogRecord for Event {
    const COLLECTION: Collection = Collection::Events;
    const PUBLIC_WHEN: &[(&str, PublicValue)] = &[];
    const FIELDS: &[&str] = &[
        "title",
        "slug",
        "description",
        "sports",
        "startAt",
        "endAt",
        "timezone",
        "series",
        "organizer.name",
        "venue",
        "participation",
        CREDIT,
    ];

    fn read(event: &Document) -> Option<Self> {
        Some(Self {
            id: event.id("_id")?,
            title: event.string("title")?,
            slug: event.string("slug"),
            description: event.string("description"),
            sports: read_sports(event, &["sports"]),
            starts_at: read_time(event, "startAt", START_OF_DAY),
            ends_at: read_time(event, "endAt", END_OF_DAY),
            timezone: event.string("timezone"),
            series: event.string("series"),
            organizer: event.string("organizer.name"),
            venue: event.string("venue.name"),
            place: Place {
                city: event.string("venue.city"),
                state: event.string("venue.region"),
                country: event.string("venue.country"),
                coordinates: read_coordinates(event, "venue.lat", "venue.lng"),
            },
            registration_status: REGISTRATION_STATUS.read(event),
            registration_url: event.string("participation.registrationUrl"),
            credit: event.string(CREDIT),
        })
    }
}

/// Text with no offset is in the event's own zone, and a bare date is at `usual_time`.
fn read_time(event: &Document, field: &str, usual_time: civil::Time) -> Option<Timestamp> {
    if let Some(instant) = event.instant(field) {
        return Some(instant);
    }
    let text = event.get_str(field).ok()?;
    let mut local: civil::DateTime = text.parse().ok()?;
    if !text.contains(':') {
        local = local.date().to_datetime(usual_time);
    }
    let zone = event.text("timezone").and_then(|zone| TimeZone::get(&zone).ok());
    zone.unwrap_or(TimeZone::UTC).to_timestamp(local).ok()
}

impl WritableRecord for Event {
    fn write(&self) -> Document {
        doc! {
            "_id": id_value(&self.id),
            "title": &self.title,
            "slug": &self.slug,
            "dedupeKey": format!("mcp:{}", self.id),
            "description": &self.description,
            "sports": sport_names(&self.sports),
            "startAt": self.starts_at.map(date_value),
            "endAt": self.ends_at.map(date_value),
            "timezone": &self.timezone,
            "series": &self.series,
            "organizer": { "name": &self.organizer },
            "venue": {
                "name": &self.venue,
                "city": &self.place.city,
                "region": &self.place.state,
                "country": &self.place.country,
                "lat": self.place.coordinates.map(Coordinates::latitude),
                "lng": self.place.coordinates.map(Coordinates::longitude),
            },
            "participation": {
                "registrationStatus": &self.registration_status,
                "registrationUrl": &self.registration_url,
            },
        }
    }

    fn move_forbidden_values(event: &mut Document) {
        REGISTRATION_STATUS.move_if_forbidden(event);
    }

    fn placeholders(event: &Document, now: Timestamp) -> Document {
        let end = event.instant("endAt").or_else(|| event.instant("startAt"));
        let is_over = end.is_some_and(|end| end < now);
        doc! {
            // The app allows only its own four feeds here, and this is the most general of them.
            "source": "official-calendars",
            "sourceId": event.string("dedupeKey").unwrap_or_default(),
            "sourceUrl": "",
            "slug": event.id("_id"),
            "description": "",
            "startAt": null,
            "endAt": null,
            "timezone": null,
            "timeTba": !event.contains_key("startAt"),
            "status": if is_over { "completed" } else { "scheduled" },
            "spectating": {},
            "image": "",
            "externalLinks": [],
            // Nobody has verified it, and the app needs a date.
            "researchVerifiedAt": date_value(Timestamp::UNIX_EPOCH),
            "updatedAt": date_value(now),
            "lastSeenAt": date_value(now),
        }
    }
}
