//! `trickipedia`: the encyclopedia of tricks, with their tutorials and the edges between them.

use bson::{Bson, Document, doc};
use jiff::Timestamp;

use super::{
    fields::{CREDIT, read_labels},
    kind::{CatalogRecord, PublicValue, WritableRecord, without_nulls},
};
use crate::{
    domain::{
        Difficulty, Sport, Vocabulary,
        records::{Edge, Trick, Tutorial},
    },
    records::collections::Collection,
    store::{Fields, NestedFields, date_value, id_value, text_of},
};

impl CatalogRecord for Trick {
    const COLLECTION: Collection = Collection::Trickipedia;
    const PUBLIC_WHEN: &[(&str, PublicValue)] = &[];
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
            aliases: read_labels(trick, "aliases"),
            sport: category.as_deref().and_then(Sport::parse),
            category,
            difficulty: trick.text("difficulty").and_then(|level| Difficulty::parse(&level)),
            slug: trick.string("url"),
            description: trick.string("description"),
            steps: trick.strings("steps"),
            tips: trick.strings("tips"),
            common_mistakes: trick.strings("commonMistakes"),
            safety: trick.strings("safety"),
            tutorials: read_tutorials(trick),
            prerequisites: read_edges(trick, "progression.prerequisites"),
            next_steps: read_edges(trick, "progression.nextSteps"),
            related: read_edges(trick, "progression.related"),
            credit: trick.string(CREDIT),
        })
    }
}

/// Featured tutorials come first, and the links in the app's older fields last.
fn read_tutorials(trick: &Document) -> Vec<Tutorial> {
    let mut listed: Vec<_> = documents_at(trick, "tutorials").collect();
    listed.sort_by_key(|video| !video.is_true("featured"));
    // Inactive ones count as seen, so that a link which was taken down cannot come back below.
    let mut seen_urls: Vec<_> = listed.iter().filter_map(|video| video_url(video)).collect();
    let mut tutorials: Vec<_> = listed.into_iter().filter_map(read_active_tutorial).collect();

    for video in trick.items("videos").iter().chain(trick.items("videoUrl")) {
        let tutorial = match video {
            Bson::Document(video) => read_active_tutorial(video),
            url => text_of(url).map(|url| Tutorial { url: url.into(), ..Tutorial::default() }),
        };
        if let Some(tutorial) = tutorial
            && !seen_urls.contains(&tutorial.url)
        {
            seen_urls.push(tutorial.url.clone());
            tutorials.push(tutorial);
        }
    }
    tutorials
}

fn video_url(video: &Document) -> Option<String> {
    ["canonicalUrl", "url", "videoUrl"].into_iter().find_map(|field| video.string(field))
}

fn read_active_tutorial(video: &Document) -> Option<Tutorial> {
    if video.text("availability").is_some_and(|state| state != "active") {
        return None;
    }
    Some(Tutorial {
        url: video_url(video)?,
        title: video.string("title"),
        platform: video.string("platform"),
    })
}

fn read_edges(trick: &Document, path: &str) -> Vec<Edge> {
    let is_accepted = |edge: &&Document| {
        let status = edge.text("research.status").unwrap_or_default().to_lowercase();
        !matches!(status.as_str(), "draft" | "disputed" | "rejected")
    };
    let mut edges: Vec<_> = documents_at(trick, path).filter(is_accepted).collect();
    edges.sort_by_key(|edge| edge.integer("order").unwrap_or(i32::MAX));
    edges.into_iter().filter_map(read_edge).collect()
}

fn read_edge(edge: &Document) -> Option<Edge> {
    Some(Edge {
        trick_id: edge.id("trickId")?,
        reason: edge.string("reason"),
        optional: edge.text("strength").as_deref() == Some("helpful"),
    })
}

fn documents_at<'a>(trick: &'a Document, path: &str) -> impl Iterator<Item = &'a Document> {
    trick.items(path).iter().filter_map(Bson::as_document)
}

impl WritableRecord for Trick {
    fn write(&self) -> Document {
        doc! {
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
            "tutorials": self.tutorials.iter().map(write_tutorial).collect::<Vec<_>>(),
            "progression": {
                "prerequisites": write_edges(&self.prerequisites),
                "nextSteps": write_edges(&self.next_steps),
                "related": write_edges(&self.related),
            },
        }
    }

    fn placeholders(trick: &Document, now: Timestamp) -> Document {
        doc! {
            "category": "",
            "difficulty": "",
            "description": "",
            "url": trick.id("_id"),
            "images": [],
            "videoUrl": null,
            "videos": [],
            "source": null,
            // The app's scripts set fields inside this, which they cannot do if it is null.
            "audit": {},
            "updatedAt": date_value(now),
        }
    }
}

fn write_tutorial(tutorial: &Tutorial) -> Document {
    without_nulls(doc! {
        "title": &tutorial.title,
        "platform": &tutorial.platform,
        "canonicalUrl": &tutorial.url,
        "availability": "active",
    })
}

fn write_edges(edges: &[Edge]) -> Vec<Document> {
    let mut documents = Vec::new();
    for (edge, order) in edges.iter().zip(1_i32..) {
        documents.push(without_nulls(doc! {
            "trickId": id_value(&edge.trick_id),
            "reason": &edge.reason,
            "order": order,
            "strength": if edge.optional { "helpful" } else { "required" },
        }));
    }
    documents
}
