//! `couch_videos`.

use bson::{Document, doc};

use super::{CREDIT, Shape, Writable, labels, sport_names, sports, without_nulls};
use crate::{
    domain::records::Film,
    store::{Collection, Fields, fields::id_value},
};

impl Shape for Film {
    const COLLECTION: Collection = Collection::Films;
    const FIELDS: &[&str] = &[
        "isPublished",
        "type",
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
        (film.is_true("isPublished") && film.text("type")? == "film").then_some(Self {
            id: film.id("_id")?,
            title: film.string("title")?,
            slug: film.string("slug"),
            description: film.string("description"),
            produced_by: film.string("producedBy"),
            release_year: film.integer("releaseYear"),
            sports: sports(film, "sportTypes"),
            riders: labels(film, "riders"),
            tags: labels(film, "tags"),
            thumbnail_url: film.string("thumbnails.poster"),
            youtube_url: film.string("youtubeUrl"),
            credit: film.string(CREDIT),
        })
    }
}

impl Writable for Film {
    fn write(&self) -> Document {
        without_nulls(doc! {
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
            "type": "film",
            "isPublished": true,
        })
    }
}
