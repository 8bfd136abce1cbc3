//! The places that Audiobookshelf's readers save: an EPUB CFI, or the number of a PDF's page.
//! The grammar of a CFI is at <https://idpf.org/epub/linking/cfi/>.

use crate::text::Location;

/// The step from the package to its spine, which follows the metadata and the manifest.
const SPINE_STEP: u32 = 6;

/// A place in an ebook.
#[derive(Debug, PartialEq)]
pub struct EbookPosition {
    pub location: Location,
    /// How far the place is into the text node that `location` ends in, in UTF-16 code units.
    pub characters: u32,
}

impl EbookPosition {
    /// Reads a CFI or a page number. A range stands for its start.
    pub fn parse(saved: &str) -> Option<Self> {
        let saved = saved.trim();
        if let Ok(page) = saved.parse() {
            return Some(Self {
                location: Location::Page(page),
                characters: 0,
            });
        }
        let cfi = without_assertions(saved.strip_prefix("epubcfi(")?.strip_suffix(')')?);
        let start = String::from_iter(cfi.split(',').take(2));
        let (package, content) = start.split_once('!').unwrap_or((&start, ""));
        // What follows `~` or `@` is a time or a point in a picture.
        let content = content.split(['~', '@']).next()?;
        let (path, characters) = content.split_once(':').unwrap_or((content, "0"));
        let [_, item] = *steps(package)? else {
            return None;
        };
        Some(Self {
            location: Location::Epub {
                spine_index: (item / 2).checked_sub(1)?,
                steps: steps(path)?,
            },
            characters: characters.parse().ok()?,
        })
    }

    /// Returns the form in which a reader saves the start of `location`.
    pub fn saved_form(location: &Location) -> Option<String> {
        match location {
            Location::Unknown => None,
            Location::Page(page) => Some(page.to_string()),
            Location::Epub { spine_index, steps } => {
                let item = (u64::from(*spine_index) + 1) * 2;
                let path = String::from_iter(steps.iter().map(|step| format!("/{step}")));
                Some(format!("epubcfi(/{SPINE_STEP}/{item}!{path})"))
            }
        }
    }
}

fn steps(path: &str) -> Option<Box<[u32]>> {
    let mut steps = path.split('/');
    steps.next().filter(|before| before.is_empty())?;
    steps.map(|step| step.parse().ok()).collect()
}

/// Removes everything in square brackets. Inside them, `^` escapes the next character.
fn without_assertions(cfi: &str) -> String {
    let (mut kept, mut is_inside, mut chars) = (String::new(), false, cfi.chars());
    while let Some(c) = chars.next() {
        match c {
            '^' => drop(chars.next()),
            '[' | ']' => is_inside = c == '[',
            _ if !is_inside => kept.push(c),
            _ => {}
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    fn position(spine_index: u32, steps: &[u32], characters: u32) -> Option<EbookPosition> {
        let steps = steps.into();
        Some(EbookPosition {
            location: Location::Epub { spine_index, steps },
            characters,
        })
    }

    #[test]
    fn every_form_of_a_place_gives_its_start() {
        for cfi in [
            "epubcfi(/6/14!/4/2/10/1:345)",
            " epubcfi(/6/14[chapter-3.xhtml]!/4[body]/2[a/b:c]/10/1:345) ",
            "epubcfi(/6/14[a^]^,!]!/4/2/10/1:345[before,after;s=b])",
            "epubcfi(/6/14!/4/2,/10/1:345,/12/1:9)",
            "epubcfi(/6/14!/4/2/10/1,:345,:400)",
        ] {
            let expected = position(6, &[4, 2, 10, 1], 345);
            assert_eq!(EbookPosition::parse(cfi), expected, "{cfi}");
        }
        for cfi in ["epubcfi(/6/2)", "epubcfi(/6/2!)"] {
            assert_eq!(EbookPosition::parse(cfi), position(0, &[], 0));
        }
        let in_picture = EbookPosition::parse("epubcfi(/6/2!/4/8@20:30)");
        assert_eq!(in_picture, position(0, &[4, 8], 0));
    }

    #[test]
    fn anything_else_is_no_place() {
        for saved in [
            "",
            "epubcfi()",
            "epubcfi(/6/0!/4)",
            "epubcfi(/6/2!/4/x)",
            "epubcfi(/6/2!/4/1:99999999999)",
            "/body/DocFragment[3]/body/p[2]",
        ] {
            assert_eq!(EbookPosition::parse(saved), None, "{saved}");
        }
    }
}
