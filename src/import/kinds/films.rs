//! Reading rows as films.

use anyhow::Result;

use super::reader::{RecordReader, WholeFile};
use crate::{
    domain::{
        Sport,
        records::Film,
        text::{frozen_key, title_key},
    },
    import::{
        fields::{DESCRIPTION, ID, ImportField, SPORT, TAGS, field},
        identity::{DraftRecord, MatchKey},
        row_fields::RowFields,
        slugs::Slugs,
        summary::ImportSummary,
    },
};

pub struct FilmReader {
    default_sports: Vec<Sport>,
}

impl RecordReader for FilmReader {
    type Record = Film;
    const NOUN: &str = "film";
    const PLURAL: &str = "films";
    const FIELDS: &[&[ImportField]] = &[&[
        ID,
        field("title", "name film movie filmtitle videotitle video"),
        field("year", "releaseyear released releasedate date"),
        field("produced_by", "producer company brand studio production director"),
        field("riders", "skaters cast featuring starring athletes"),
        SPORT,
        DESCRIPTION,
        TAGS,
        field("thumbnail", "thumbnailurl poster image imageurl cover"),
        field("youtube", "youtubeurl videourl url link"),
    ]];

    fn for_file(mut file: WholeFile) -> Result<Self> {
        file.columns.require("title")?;
        Ok(Self { default_sports: file.default_sports() })
    }

    fn read_row(&mut self, row: &mut RowFields) -> Result<Film, String> {
        Ok(Film {
            title: row.required_label("title")?,
            description: row.prose("description"),
            produced_by: row.label("produced_by"),
            release_year: row.parse_or_skip("year", "a year of four digits", find_year),
            sports: row.sports(&self.default_sports),
            riders: row.list("riders"),
            tags: row.list("tags"),
            thumbnail_url: row.link("thumbnail"),
            youtube_url: row.link("youtube"),
            ..Film::default()
        })
    }

    fn match_key(film: &Film) -> MatchKey {
        let year = film.release_year.map(|year| year.to_string()).unwrap_or_default();
        let exact_name = title_key(&film.title);
        MatchKey { name: frozen_key(&film.title), exact_name, detail: year, point: None }
    }

    fn finish(self, rows: &mut [DraftRecord<Film>], stored: &[Film], _: &mut ImportSummary) {
        let mut slugs = Slugs::default();
        for film in stored {
            slugs.add_stored(&film.id, film.slug.as_deref());
        }
        for DraftRecord { record: film, id, .. } in rows {
            film.id.clone_from(id);
            film.slug = Some(slugs.assign(id, &film.title));
        }
    }
}

/// The year in any spelling of a release date, such as "2007", "Nov 2007" or "16/11/2007".
fn find_year(text: &str) -> Option<i32> {
    let digit_runs = text.split(|letter: char| !letter.is_ascii_digit());
    let mut numbers = digit_runs.filter_map(|digits| digits.parse().ok());
    numbers.find(|number| (1900..3000).contains(number))
}
