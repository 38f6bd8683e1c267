//! `couch_videos`: the app's videos, of which the published films are in the catalogue.

use bson::{Document, doc};
use jiff::Timestamp;

use super::{
    fields::{CREDIT, read_labels, read_sports, sport_names},
    kind::{CatalogRecord, PublicValue, WritableRecord},
};
use crate::{
    domain::records::Film,
    records::collections::Collection,
    store::{Fields, date_value, id_value},
};

impl CatalogRecord for Film {
    const COLLECTION: Collection = Collection::Films;
    const PUBLIC_WHEN: &[(&str, PublicValue)] =
        &[("type", PublicValue::Text("film")), ("isPublished", PublicValue::True)];
    const FIELDS: &[&str] = &[
        "title",
        "slug",
        "description",
        "producedBy",
        "releaseYear",
        "sportTypes",
        "riders",
        "tags",
        "thumbnails.poster",
        "youtubeUrl",
        CREDIT,
    ];

    fn read(film: &Document) -> Option<Self> {
        Some(Self {
            id: film.id("_id")?,
            title: film.string("title")?,
            slug: film.string("slug"),
            description: film.string("description"),
            produced_by: film.string("producedBy"),
            release_year: film.integer("releaseYear"),
            sports: read_sports(film, &["sportTypes"]),
            riders: read_labels(film, "riders"),
            tags: read_labels(film, "tags"),
            thumbnail_url: film.string("thumbnails.poster"),
            youtube_url: film.string("youtubeUrl"),
            credit: film.string(CREDIT),
        })
    }
}

impl WritableRecord for Film {
    fn hidden_from_app() -> Document {
        doc! { "isPublished": false }
    }

    fn write(&self) -> Document {
        doc! {
            "_id": id_value(&self.id),
            "title": &self.title,
            "slug": &self.slug,
            "description": &self.description,
            "producedBy": &self.produced_by,
            "releaseYear": self.release_year,
            "sportTypes": sport_names(&self.sports),
            "riders": &self.riders,
            "tags": &self.tags,
            "thumbnails": { "poster": &self.thumbnail_url },
            "youtubeUrl": &self.youtube_url,
        }
    }

    fn placeholders(_: &Document, now: Timestamp) -> Document {
        doc! { "viewCount": 0, "isFeatured": false, "order": 0, "updatedAt": date_value(now) }
    }
}
