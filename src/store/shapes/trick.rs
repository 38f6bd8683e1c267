//! `trickipedia`.

use bson::{Bson, Document, doc};

use super::{CREDIT, Shape, Writable, labels, without_nulls};
use crate::{
    domain::{
        Difficulty, Sport, Vocabulary,
        records::{Edge, Trick, Tutorial},
    },
    store::{
        Collection, Fields,
        fields::{id_value, text_of},
    },
};

impl Shape for Trick {
    const COLLECTION: Collection = Collection::Tricks;
    const FIELDS: &[&str] = &[
        "name",
        "aliases",
        "category",
        "difficulty",
        "url",
        "description",
        "steps",
        "tips",
        "commonMistakes",
        "safety",
        "tutorials",
        "videos",
        "videoUrl",
        "progression",
        CREDIT,
    ];

    fn read(trick: &Document) -> Option<Self> {
        let category = trick.string("category");
        Some(Self {
            id: trick.id("_id")?,
            name: trick.string("name")?,
            aliases: labels(trick, "aliases"),
            sport: category.as_deref().and_then(Sport::parse),
            category,
            difficulty: trick.text("difficulty").and_then(|level| Difficulty::parse(&level)),
            slug: trick.string("url"),
            description: trick.string("description"),
            steps: trick.strings("steps"),
            tips: trick.strings("tips"),
            common_mistakes: trick.strings("commonMistakes"),
            safety: trick.strings("safety"),
            tutorials: tutorials(trick),
            prerequisites: edges(trick, "progression.prerequisites"),
            next_steps: edges(trick, "progression.nextSteps"),
            related: edges(trick, "progression.related"),
            credit: trick.string(CREDIT),
        })
    }
}

fn tutorials(trick: &Document) -> Vec<Tutorial> {
    let mut current: Vec<_> = documents(trick, "tutorials").collect();
    current.sort_by_key(|tutorial| !tutorial.is_true("featured"));
    let old = trick.items("videos").iter().chain(trick.items("videoUrl"));
    let old = old.filter_map(|video| match video {
        Bson::Document(video) => tutorial(video),
        url => Some(Tutorial { url: text_of(url)?.into_owned(), ..Tutorial::default() }),
    });
    // A link that was taken down must not come back through an old field.
    let mut seen: Vec<_> = current.iter().filter_map(|tutorial| url_of(tutorial)).collect();
    let mut tutorials: Vec<_> = current.into_iter().filter_map(tutorial).collect();
    for video in old {
        if !seen.contains(&video.url) {
            seen.push(video.url.clone());
            tutorials.push(video);
        }
    }
    tutorials
}

fn url_of(video: &Document) -> Option<String> {
    ["canonicalUrl", "url", "videoUrl"].into_iter().find_map(|field| video.string(field))
}

fn tutorial(video: &Document) -> Option<Tutorial> {
    video.text("availability").is_none_or(|state| state == "active").then_some(Tutorial {
        url: url_of(video)?,
        title: video.string("title"),
        platform: video.string("platform"),
    })
}

fn edges(trick: &Document, path: &str) -> Vec<Edge> {
    let is_accepted = |edge: &&Document| {
        let status = edge.text("research.status").unwrap_or_default().to_lowercase();
        !matches!(status.as_str(), "draft" | "disputed" | "rejected")
    };
    let mut edges: Vec<_> = documents(trick, path).filter(is_accepted).collect();
    edges.sort_by_key(|edge| edge.integer("order").unwrap_or(i32::MAX));
    let read = |edge: &Document| {
        Some(Edge {
            trick_id: edge.id("trickId")?,
            reason: edge.string("reason"),
            optional: edge.text("strength").as_deref() == Some("helpful"),
        })
    };
    edges.into_iter().filter_map(read).collect()
}

fn documents<'a>(trick: &'a Document, path: &str) -> impl Iterator<Item = &'a Document> {
    trick.items(path).iter().filter_map(Bson::as_document)
}

impl Writable for Trick {
    fn write(&self) -> Document {
        let edges = |edges: &[Edge]| -> Vec<Document> {
            let write = |(edge, order): (&Edge, i32)| {
                without_nulls(doc! {
                    "trickId": id_value(&edge.trick_id),
                    "reason": &edge.reason,
                    "order": order,
                    "strength": if edge.optional { "helpful" } else { "required" },
                })
            };
            edges.iter().zip(1..).map(write).collect()
        };
        let tutorials = self.tutorials.iter().map(|tutorial| {
            without_nulls(doc! {
                "title": &tutorial.title,
                "platform": &tutorial.platform,
                "canonicalUrl": &tutorial.url,
                "availability": "active",
            })
        });
        without_nulls(doc! {
            "_id": id_value(&self.id),
            "name": &self.name,
            "aliases": &self.aliases,
            "category": &self.category,
            "difficulty": self.difficulty.map(Difficulty::name),
            "url": &self.slug,
            "description": &self.description,
            "steps": &self.steps,
            "tips": &self.tips,
            "commonMistakes": &self.common_mistakes,
            "safety": &self.safety,
            "tutorials": tutorials.collect::<Vec<_>>(),
            "progression": {
                "prerequisites": edges(&self.prerequisites),
                "nextSteps": edges(&self.next_steps),
                "related": edges(&self.related),
            },
        })
    }
}
