//! `events`.

use bson::{Document, doc};
use jiff::{Timestamp, civil, tz::TimeZone};

use super::{CREDIT, Shape, Writable, sport_names, sports, without_nulls};
use crate::{
    domain::{
        Coordinates,
        records::{Event, Place},
    },
    store::{
        Collection, Fields,
        fields::{date, id_value},
    },
};

impl Shape for Event {
    const COLLECTION: Collection = Collection::Events;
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
        let point = event.number("venue.lat").zip(event.number("venue.lng"));
        Some(Self {
            id: event.id("_id")?,
            title: event.string("title")?,
            slug: event.string("slug"),
            description: event.string("description"),
            sports: sports(event, "sports"),
            starts_at: moment(event, "startAt", civil::time(0, 0, 0, 0)),
            ends_at: moment(event, "endAt", civil::time(23, 59, 59, 0)),
            timezone: event.string("timezone"),
            series: event.string("series"),
            organizer: event.string("organizer.name"),
            venue: event.string("venue.name"),
            place: Place {
                city: event.string("venue.city"),
                state: event.string("venue.region"),
                country: event.string("venue.country"),
                coordinates: point.and_then(|(lat, lng)| Coordinates::parse(lat, lng)),
            },
            registration_status: event.string("participation.registrationStatus"),
            registration_url: event.string("participation.registrationUrl"),
            credit: event.string(CREDIT),
        })
    }
}

/// Text with no offset is in the event's own zone, and a bare date is at `usual_time`.
fn moment(event: &Document, field: &str, usual_time: civil::Time) -> Option<Timestamp> {
    event.instant(field).or_else(|| {
        let text = event.get_str(field).ok()?;
        let local: civil::DateTime = text.parse().ok()?;
        let local = if text.contains(':') { local } else { local.date().to_datetime(usual_time) };
        let zone = event.text("timezone").and_then(|zone| TimeZone::get(&zone).ok());
        zone.unwrap_or(TimeZone::UTC).to_timestamp(local).ok()
    })
}

impl Writable for Event {
    fn write(&self) -> Document {
        without_nulls(doc! {
            "_id": id_value(&self.id),
            "title": &self.title,
            "slug": &self.slug,
            "dedupeKey": format!("mcp:{}", self.id),
            "description": &self.description,
            "sports": sport_names(&self.sports),
            "startAt": self.starts_at.map(date),
            "endAt": self.ends_at.map(date),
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
        })
    }
}
