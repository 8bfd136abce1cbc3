//! A PDF's fonts, which give each character code its letters and its width.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;
use std::sync::Arc;

use hayro_cmap::{BfString, load_embedded};
use hayro_font::{CMapResolverFn, CharCode, FontCache, FontGlyph, FontResolverFn, StandardFont};
use hayro_syntax::object::{Array, Dict, Name, ObjectIdentifier, Stream};

use super::limits::Budget;
use crate::error::Result;

/// What a loaded font is taken to cost in memory, besides its streams.
const FONT_BYTES: usize = 4096;
/// A glyph stands for a ligature or a syllable at most.
const MAX_GLYPH_CHARS: usize = 8;

pub(super) struct Font<'a> {
    pub codes: hayro_font::Font<'a>,
    pub is_bold: bool,
}

impl Font<'_> {
    /// Returns the letters of a code, or `None` if the font does not say.
    pub(super) fn letters(&self, code: CharCode) -> Option<String> {
        let letters = match self.codes.glyph(self.codes.map_code(code), code) {
            FontGlyph::Outline(glyph) => glyph.as_unicode(),
            // The bitmap fonts of TeX have no names for their glyphs, but follow ASCII.
            FontGlyph::Type3(glyph) => glyph.as_unicode().or_else(|| {
                let letter = char::from_u32(code.value).filter(char::is_ascii_graphic);
                let ligature = (11..=15).zip('ﬀ'..='ﬄ').find(|(own, _)| *own == code.value);
                letter
                    .or(ligature.map(|(_, letters)| letters))
                    .map(BfString::Char)
            }),
        };
        match letters? {
            BfString::Char(letter) => Some(letter.into()),
            BfString::String(letters) => Some(letters.chars().take(MAX_GLYPH_CHARS).collect()),
        }
    }
}

pub(super) struct Fonts<'a> {
    /// The fonts, by the text of their dictionaries.
    loaded: HashMap<&'a [u8], Option<Rc<Font<'a>>>>,
    checked: HashSet<ObjectIdentifier>,
    cache: FontCache<'a>,
    substitutes: FontResolverFn,
    cmaps: CMapResolverFn,
}

impl<'a> Fonts<'a> {
    pub(super) fn new() -> Self {
        Self {
            loaded: HashMap::new(),
            checked: HashSet::new(),
            cache: FontCache::new(),
            // Nothing is drawn, so one font can stand in for all that a PDF does not embed.
            substitutes: Arc::new(|_| Some(StandardFont::Helvetica.get_font_data())),
            cmaps: Arc::new(load_embedded),
        }
    }

    pub(super) fn get(
        &mut self,
        dict: &Dict<'a>,
        budget: &mut Budget,
    ) -> Result<Option<Rc<Font<'a>>>> {
        if let Some(font) = self.loaded.get(dict.data()) {
            return Ok(font.clone());
        }
        let descendant = dict
            .get::<Array>("DescendantFonts")
            .and_then(|list| list.iter::<Dict>().next());
        for font in [Some(dict), descendant.as_ref()].into_iter().flatten() {
            self.check(font, budget)?;
        }
        let name = dict
            .get::<Name>("BaseFont")
            .map(|name| name.as_str().to_ascii_lowercase());
        let is_bold = name.is_some_and(|name| {
            ["bold", "cmbx", "sfbx", "-medi", "black", "demi"]
                .iter()
                .any(|weight| name.contains(weight))
        });
        let codes = self.cache.font(dict, &self.substitutes, &self.cmaps);
        let font = codes.map(|codes| Rc::new(Font { codes, is_bold }));
        self.loaded.insert(dict.data(), font.clone());
        Ok(font)
    }

    /// Measures all that loading `font` will unpack and keep.
    fn check(&mut self, font: &Dict<'a>, budget: &mut Budget) -> Result<()> {
        let lists = ["Widths", "W", "W2"]
            .into_iter()
            .filter_map(|key| font.get::<Array>(key));
        budget.hold(FONT_BYTES + lists.map(|list| list.data().len()).sum::<usize>())?;
        let descriptor = font.get::<Dict>("FontDescriptor").unwrap_or_default();
        for key in ["FontFile", "FontFile2", "FontFile3"] {
            if let Some(program) = descriptor.get::<Stream>(key)
                && self.checked.insert(program.obj_id())
            {
                budget.keep(&program)?;
            }
        }
        for key in ["ToUnicode", "Encoding", "CIDToGIDMap"] {
            // A table can extend another. The budget ends a circle of them.
            let base = |table: &Stream<'a>| table.dict().get::<Stream>("UseCMap");
            for table in std::iter::successors(font.get::<Stream>(key), base) {
                let length = budget.keep(&table)?.len();
                budget.hold(FONT_BYTES + if key == "CIDToGIDMap" { 0 } else { length })?;
            }
        }
        Ok(())
    }
}
