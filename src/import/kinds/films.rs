//! Films.

use anyhow::Result;

use super::{DESCRIPTION, ID, Kind, SPORT, Settling, TAGS};
use crate::{
    domain::{
        Sport,
        records::Film,
        text::{name_key, slug},
    },
    import::{
        cells::Cells,
        columns::Field,
        identity::{Likeness, Match, Slugs},
        summary::Summary,
    },
};

pub struct Films {
    sports: Vec<Sport>,
}

impl Kind for Films {
    type Record = Film;
    const NOUN: &str = "film";
    const PLURAL: &str = "films";
    const FIELDS: &[&[Field]] = &[&[
        ID,
        ("title", "name film movie filmtitle videotitle video"),
        ("year", "releaseyear released releasedate date"),
        ("produced_by", "producer company brand studio production director"),
        ("riders", "skaters cast featuring starring athletes"),
        SPORT,
        DESCRIPTION,
        TAGS,
        ("thumbnail", "thumbnailurl poster image imageurl cover"),
        ("youtube", "youtubeurl videourl url link"),
    ]];

    fn settle(mut file: Settling) -> Result<Self> {
        file.columns.require("title")?;
        file.note_missing_sport();
        Ok(Self { sports: file.options.sports.clone() })
    }

    fn read(&mut self, cells: &mut Cells) -> Result<Film, String> {
        let year = |text: &str| {
            let mut numbers = text.split(|it: char| !it.is_ascii_digit()).flat_map(str::parse);
            numbers.find(|year| (1900..3000).contains(year))
        };
        Ok(Film {
            title: cells.required("title")?,
            description: cells.text("description"),
            produced_by: cells.label("produced_by"),
            release_year: cells.parsed("year", "a year of four digits", year),
            sports: cells.sports(&self.sports),
            riders: cells.list("riders"),
            tags: cells.list("tags"),
            thumbnail_url: cells.link("thumbnail"),
            youtube_url: cells.link("youtube"),
            ..Film::default()
        })
    }

    fn likeness(film: &Film) -> Likeness {
        let detail = film.release_year.map(|year| year.to_string()).unwrap_or_default();
        Likeness { detail, ..Likeness::named(name_key(&film.title)) }
    }

    fn finish(self, matches: &mut [Match<Film>], stored: &[Film], _: &mut Summary) {
        let mut slugs = Slugs::of(stored.iter().map(|it| (&it.id, &it.slug)));
        for Match { record: film, id, .. } in matches {
            film.id.clone_from(id);
            film.slug = Some(slugs.claim(id, slug(&film.title)));
        }
    }
}
