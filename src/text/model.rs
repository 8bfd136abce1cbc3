//! What is extracted from a book, a page or a text: its metadata, chapters and paragraphs.

use super::spoken::spoken_heading;

#[derive(Debug, Default, PartialEq)]
pub struct Text {
    pub metadata: Metadata,
    /// The chapters in reading order, with the front and back matter among them.
    pub chapters: Vec<Section>,
}

impl Text {
    /// Removes the front and back matter, and returns how many characters of each kind that was.
    /// A text that has nothing else stays whole.
    pub fn leave_out_matter(&mut self) -> Vec<(Matter, usize)> {
        let mut left_out: Vec<(Matter, usize)> = Vec::new();
        if self.chapters.iter().all(|section| section.matter.is_some()) {
            return left_out;
        }
        for section in &mut self.chapters {
            section.paragraphs.retain(|paragraph| {
                let Some(kind) = paragraph.matter else {
                    return true;
                };
                let characters = paragraph.text.chars().count();
                match left_out.iter_mut().find(|(known, _)| *known == kind) {
                    Some((_, total)) => *total += characters,
                    None => left_out.push((kind, characters)),
                }
                false
            });
            if let Some(first) = section.paragraphs.first_mut() {
                first.follows_scene_break = false;
            }
        }
        self.chapters
            .retain(|section| !section.paragraphs.is_empty());
        left_out
    }
}

/// What a source says about itself.
#[derive(Debug, Default, PartialEq)]
pub struct Metadata {
    pub title: Option<String>,
    pub authors: Vec<String>,
    /// Plain text, with a line for each paragraph.
    pub description: Option<String>,
    pub series: Option<Series>,
    pub year: Option<u16>,
    /// As the source gives it, such as `en-GB`.
    pub language: Option<String>,
    pub cover: Option<Cover>,
}

#[derive(Debug, PartialEq)]
pub struct Series {
    pub name: String,
    pub sequence: Option<String>,
}

#[derive(Debug, PartialEq)]
pub struct Cover {
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

impl Cover {
    /// Returns `None` unless `bytes` are a JPEG or a PNG, which are what every player shows.
    pub fn new(bytes: Vec<u8>) -> Option<Self> {
        let media_type = match bytes.as_slice() {
            [0xff, 0xd8, 0xff, ..] => "image/jpeg",
            [0x89, b'P', b'N', b'G', ..] => "image/png",
            _ => return None,
        };
        Some(Self { media_type, bytes })
    }
}

/// A chapter, or a piece of front or back matter.
#[derive(Debug, PartialEq)]
pub struct Section {
    pub title: Option<String>,
    /// Set if all of its paragraphs are front or back matter.
    pub matter: Option<Matter>,
    /// A section has at least one paragraph.
    pub paragraphs: Vec<Paragraph>,
}

impl Section {
    /// Returns the text to speak, with a line for each paragraph and an empty line for a scene
    /// break.
    pub fn words(&self) -> String {
        let mut words = String::new();
        for paragraph in &self.paragraphs {
            if paragraph.follows_scene_break {
                words.push('\n');
            }
            match paragraph.is_heading {
                true => words += &spoken_heading(&paragraph.text),
                false => words += &paragraph.text,
            }
            words.push('\n');
        }
        words
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Paragraph {
    /// One line, which is never empty.
    pub text: String,
    pub is_heading: bool,
    pub follows_scene_break: bool,
    /// True if some of its words link to a website or an email address.
    pub has_web_link: bool,
    /// Set if it is front or back matter, which a chapter can hold too.
    pub matter: Option<Matter>,
    pub location: Location,
}

/// Where a paragraph starts in its source. Locations sort in reading order.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    #[default]
    Unknown,
    Epub {
        /// The file's place among all the spine's items, from 0.
        spine_index: u32,
        /// The steps of an EPUB CFI from `<html>` to the element, so the first is usually 4.
        steps: Box<[u32]>,
    },
    /// A page of a PDF, from 1.
    Page(u32),
}

/// A kind of front or back matter that a narrator would not read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Matter {
    Cover,
    Copyright,
    Licence,
    Contents,
    OtherBooks,
    Praise,
    Notes,
    TranscribersNotes,
    Bibliography,
    Index,
    /// The labels inside a PDF's diagram.
    Diagram,
    /// What an EPUB puts outside its reading order, such as the answers to exercises.
    Supplement,
}

impl Matter {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cover => "Cover",
            Self::Copyright => "Copyright",
            Self::Licence => "Licence",
            Self::Contents => "Contents",
            Self::OtherBooks => "Other books",
            Self::Praise => "Praise",
            Self::Notes => "Notes",
            Self::TranscribersNotes => "Transcriber's notes",
            Self::Bibliography => "Bibliography",
            Self::Index => "Index",
            Self::Diagram => "Diagram labels",
            Self::Supplement => "Supplement",
        }
    }
}
