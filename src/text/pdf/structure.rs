//! Checks what the parser reads by itself when it opens a file, since nothing can stop it then: the
//! streams of objects and of cross-references, and the tree of pages.

use hayro_syntax::object::{Array, Dict, MaybeRef, Object, Stream};
use hayro_syntax::reader::{Reader, ReaderContext, ReaderExt};

use super::limits::{Budget, MAX_PAGES, damaged, locked, too_large};
use crate::error::Result;

const MAX_OBJECTS: usize = 500_000;
/// Other trees have children too, and each revision of a file lists its pages again.
const MAX_CHILDREN: usize = MAX_PAGES * 20;
/// Each object that cannot be parsed may cost a pass over the rest of the file.
const MAX_BROKEN_OBJECTS: usize = 20;

#[derive(Default)]
struct Census {
    objects: usize,
    cross_references: usize,
    is_encrypted: bool,
    has_object_streams: bool,
    /// The entries of all `Kids` arrays that are written in place.
    children: usize,
    has_indirect_kids: bool,
    /// The references in arrays that are objects of their own, which an indirect `Kids` may be.
    listed_references: usize,
    has_listed_dictionary: bool,
}

pub(super) fn check(file: &[u8], budget: &mut Budget) -> Result<()> {
    let context = ReaderContext::dummy();
    let (mut census, mut broken) = (Census::default(), 0);
    let after =
        |word: &'static str| memchr::memmem::find_iter(file, word).map(move |at| at + word.len());
    for start in after("obj").chain(after("trailer")) {
        let mut reader = Reader::new(&file[start..]);
        reader.skip_white_spaces_and_comments();
        budget.spend(reader.offset())?;
        let mut ahead = reader.clone();
        let object = match reader.peek_bytes(2) {
            Some(b"<<") => ahead.read(&context).map(Object::Dict),
            Some([b'[', _]) => ahead.read(&context).map(Object::Array),
            _ => continue,
        };
        budget.spend(ahead.offset())?;
        broken += usize::from(object.is_none());
        if broken > MAX_BROKEN_OBJECTS {
            return Err(damaged());
        }
        let Some(object) = object else { continue };
        census.count(&object)?;
        if let Object::Dict(dict) = object
            && is_structural(&dict)
        {
            let stream = reader
                .read_indirect::<Stream>(&context)
                .filter(|_| !has_indirect_filter(&dict));
            budget.spend(reader.offset())?;
            census.count_stream(&dict, &budget.keep(&stream.ok_or_else(damaged)?)?)?;
        }
    }
    // An encrypted stream of objects cannot be measured before the parser opens the file.
    if census.is_encrypted && census.has_object_streams {
        return Err(locked());
    }
    Ok(())
}

impl Census {
    fn count_stream(&mut self, dict: &Dict, content: &[u8]) -> Result<()> {
        if let Some(widths) = dict.get::<[u8; 3]>("W") {
            let row: usize = widths.map(usize::from).iter().sum();
            self.cross_references += content.len() / row.max(1);
        }
        self.has_object_streams |= dict.contains_key("First");
        let objects = dict
            .get("First")
            .and_then(|first: usize| content.get(first..));
        let mut reader = Reader::new(objects.unwrap_or_default());
        reader.skip_white_spaces_and_comments();
        while let Some(object) = reader.read(&ReaderContext::dummy()) {
            self.count(&object)?;
            reader.skip_white_spaces_and_comments();
        }
        self.verify()
    }

    fn count(&mut self, object: &Object) -> Result<()> {
        let is_dictionary =
            |item: MaybeRef<Object>| matches!(item, MaybeRef::NotRef(Object::Dict(_)));
        self.objects += 1;
        match object {
            Object::Array(items) => {
                self.has_listed_dictionary |= items.raw_iter().any(is_dictionary);
                self.listed_references += items
                    .raw_iter()
                    .filter(|item| item.as_obj_ref().is_some())
                    .count();
            }
            Object::Dict(dict) => {
                self.is_encrypted |= dict.contains_key("Encrypt");
                self.has_indirect_kids |= dict.get_ref("Kids").is_some();
                let kids = dict.get::<Array>("Kids").unwrap_or_default();
                self.children += kids.raw_iter().count();
                if kids.raw_iter().any(is_dictionary) {
                    return Err(damaged());
                }
            }
            _ => {}
        }
        self.verify()
    }

    fn verify(&self) -> Result<()> {
        if self.objects.max(self.cross_references) > MAX_OBJECTS {
            return Err(too_large(&format!("{MAX_OBJECTS} objects")));
        }
        // The parser visits a page once only if a reference leads to it, as the standard requires.
        if self.has_indirect_kids && self.has_listed_dictionary {
            return Err(damaged());
        }
        let indirect = if self.has_indirect_kids {
            self.listed_references
        } else {
            0
        };
        if self.children + indirect > MAX_CHILDREN {
            return Err(too_large(&format!("{MAX_PAGES} pages")));
        }
        Ok(())
    }
}

fn is_structural(dict: &Dict) -> bool {
    [["First", "N"], ["W", "Size"]]
        .iter()
        .any(|keys| keys.iter().all(|key| dict.contains_key(key)))
}

/// A filter that is named in another object cannot be looked up before the file is open.
fn has_indirect_filter(dict: &Dict) -> bool {
    ["Filter", "F"].into_iter().any(|key| {
        let list = dict.get::<Array>(key).unwrap_or_default();
        dict.get_ref(key).is_some() || list.raw_iter().any(|item| item.as_obj_ref().is_some())
    })
}
