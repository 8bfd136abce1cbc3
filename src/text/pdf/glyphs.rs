//! Follows a page's text operators (ISO 32000-1, section 9.4) to find where each glyph is drawn.

use std::collections::HashMap;
use std::rc::Rc;

use hayro_font::kurbo::{Affine, Point, Rect, Vec2};
use hayro_syntax::content::UntypedIter;
use hayro_syntax::object::{Array, Dict, Name, Object, Stream};
use hayro_syntax::page::Page;

use super::fonts::{Font, Fonts};
use super::limits::{Budget, too_large};
use crate::error::Result;

const MAX_PAGE_GLYPHS: usize = 200_000;
const MAX_FORM_DEPTH: usize = 12;
const MAX_SAVED_STATES: usize = 256;
const MAX_PAGE_MB: usize = 16;
/// The work of placing a glyph and of opening a form, as bytes of the budget.
const GLYPH_COST: usize = 16;
const FORM_COST: usize = 1024;

/// A glyph, in coordinates that are turned so that `x` runs along its line and `y` down the page.
pub(super) struct Glyph {
    pub text: String,
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub size: f32,
    pub is_bold: bool,
    /// The direction of its line, in quarter turns.
    pub turns: u8,
}

#[derive(Default)]
pub(super) struct Drawn {
    pub glyphs: Vec<Glyph>,
    /// The number of glyphs whose letters are not known.
    pub unknown: usize,
    pub has_picture: bool,
}

#[derive(Clone, Default)]
struct State<'a> {
    transform: Affine,
    font: Option<Rc<Font<'a>>>,
    size: f64,
    character_spacing: f64,
    word_spacing: f64,
    /// The horizontal scale, less 1.
    stretch: f64,
    leading: f64,
    rise: f64,
    text: Affine,
    line: Affine,
}

impl State<'_> {
    fn next_line(&mut self, x: f64, y: f64) {
        self.line *= Affine::translate((x, y));
        self.text = self.line;
    }

    fn is_vertical(&self) -> bool {
        self.font
            .as_ref()
            .is_some_and(|font| !font.codes.is_horizontal())
    }

    fn advance(&mut self, distance: f64) {
        self.text *= Affine::translate(match self.is_vertical() {
            true => (0.0, distance),
            false => (distance * (1.0 + self.stretch), 0.0),
        });
    }
}

pub(super) struct Interpreter<'a> {
    budget: Budget,
    fonts: Fonts<'a>,
    visible: Rect,
    drawn: Drawn,
    /// The bytes of the page and of the forms that are open.
    open_bytes: usize,
}

impl<'a> Interpreter<'a> {
    pub(super) fn new(budget: Budget) -> Self {
        Self {
            budget,
            fonts: Fonts::new(),
            visible: Rect::ZERO,
            drawn: Drawn::default(),
            open_bytes: 0,
        }
    }

    pub(super) fn read(&mut self, page: &Page<'a>) -> Result<Drawn> {
        let area = page.intersected_crop_box();
        self.visible = Rect::new(area.x0, area.y0, area.x1, area.y1).inflate(5.0, 5.0);
        let list = page.raw().get::<Array>("Contents");
        let streams = list.iter().flat_map(Array::iter::<Stream>);
        let mut content = Vec::new();
        for stream in streams.chain(page.raw().get::<Stream>("Contents")) {
            self.budget.spend(FORM_COST)?;
            content.extend_from_slice(&self.budget.unpack(&stream)?);
            content.push(b'\n');
            check_page_size(content.len())?;
        }
        let resources = page.resources();
        let resources = (resources.fonts.clone(), resources.x_objects.clone());
        self.run(&content, &resources, State::default(), 0)?;
        Ok(std::mem::take(&mut self.drawn))
    }

    fn run(
        &mut self,
        content: &[u8],
        resources: &(Dict<'a>, Dict<'a>),
        mut state: State<'a>,
        depth: usize,
    ) -> Result<()> {
        self.open_bytes += content.len();
        check_page_size(self.open_bytes)?;
        let (mut saved, mut fonts) = (Vec::new(), HashMap::new());
        let mut instructions = UntypedIter::new(content);
        while let Some(instruction) = instructions.next() {
            let number = |index| match instruction.operands().nth(index) {
                Some(Object::Number(number)) => number.as_f64(),
                _ => 0.0,
            };
            let matrix = || Affine::new([0, 1, 2, 3, 4, 5].map(number));
            match (&**instruction.operator, instruction.operands().next()) {
                (b"q", _) if saved.len() < MAX_SAVED_STATES => saved.push(state.clone()),
                (b"Q", _) => state = saved.pop().unwrap_or(state),
                (b"cm", _) => state.transform *= matrix(),
                (b"BT", _) => (state.text, state.line) = Default::default(),
                (b"Tm", _) => (state.text, state.line) = (matrix(), matrix()),
                (b"Td", _) => state.next_line(number(0), number(1)),
                (b"TD", _) => {
                    state.leading = -number(1);
                    state.next_line(number(0), number(1));
                }
                (b"T*", _) => state.next_line(0.0, -state.leading),
                (b"TL", _) => state.leading = number(0),
                (b"Tc", _) => state.character_spacing = number(0),
                (b"Tw", _) => state.word_spacing = number(0),
                (b"Tz", _) => state.stretch = number(0) / 100.0 - 1.0,
                (b"Ts", _) => state.rise = number(0),
                (b"Tf", Some(Object::Name(name))) => {
                    if !fonts.contains_key(&**name) {
                        let dict = resources.0.get::<Dict>(name).unwrap_or_default();
                        self.budget.spend(FORM_COST + dict.data().len())?;
                        fonts.insert(name.to_vec(), self.fonts.get(&dict, &mut self.budget)?);
                    }
                    (state.font, state.size) = (fonts[&**name].clone(), number(1));
                }
                (b"Tj", Some(Object::String(codes))) => self.show(codes.as_bytes(), &mut state)?,
                (operator @ (b"'" | b"\""), _) => {
                    if operator == b"\"" {
                        (state.word_spacing, state.character_spacing) = (number(0), number(1));
                    }
                    state.next_line(0.0, -state.leading);
                    if let Some(Object::String(codes)) = instruction.operands().last() {
                        self.show(codes.as_bytes(), &mut state)?;
                    }
                }
                (b"TJ", Some(Object::Array(items))) => {
                    for item in items.iter::<Object>() {
                        match item {
                            Object::String(codes) => self.show(codes.as_bytes(), &mut state)?,
                            Object::Number(shift) => {
                                state.advance(-shift.as_f64() / 1000.0 * state.size)
                            }
                            _ => {}
                        }
                    }
                }
                (b"BI", _) => self.drawn.has_picture = true,
                (b"Do", Some(Object::Name(name))) if depth < MAX_FORM_DEPTH => {
                    self.budget.spend(FORM_COST)?;
                    if let Some(object) = resources.1.get::<Stream>(name) {
                        self.draw_object(&object, resources, state.clone(), depth)?;
                    }
                }
                _ => {}
            }
        }
        self.open_bytes -= content.len();
        Ok(())
    }

    /// Notes a picture, or follows a form, which is a piece of a page with its own operators.
    fn draw_object(
        &mut self,
        object: &Stream<'a>,
        outer: &(Dict<'a>, Dict<'a>),
        mut state: State<'a>,
        depth: usize,
    ) -> Result<()> {
        let dict = object.dict();
        if dict.get::<Name>("Subtype").as_deref() != Some(b"Form") {
            self.drawn.has_picture = true;
            return Ok(());
        }
        let own = dict.get::<Dict>("Resources").unwrap_or_default();
        let resources = (
            own.get("Font").unwrap_or_else(|| outer.0.clone()),
            own.get("XObject").unwrap_or_else(|| outer.1.clone()),
        );
        self.budget.spend(
            [dict, &own, &resources.0, &resources.1]
                .iter()
                .map(|dict| dict.data().len())
                .sum(),
        )?;
        state.transform *= dict.get("Matrix").map(Affine::new).unwrap_or_default();
        let content = self.budget.unpack(object)?;
        self.run(&content, &resources, state, depth + 1)
    }

    fn show(&mut self, codes: &[u8], state: &mut State<'a>) -> Result<()> {
        self.budget.spend(codes.len().saturating_mul(GLYPH_COST))?;
        let Some(font) = state.font.clone() else {
            self.drawn.unknown += codes.len();
            return Ok(());
        };
        let mut offset = 0;
        while offset < codes.len() {
            let code = font.codes.read_code(codes, offset);
            offset += usize::from(code.len.max(1));
            let advance = font.codes.code_advance(code) * (state.size / 1000.0);
            match font.letters(code) {
                Some(text) => self.place(text, advance, font.is_bold, state),
                None => self.drawn.unknown += 1,
            }
            if self.drawn.glyphs.len() > MAX_PAGE_GLYPHS {
                return Err(too_large(&format!("{MAX_PAGE_GLYPHS} letters on one page")));
            }
            let spacing = if (code.value, code.len) == (32, 1) {
                state.word_spacing
            } else {
                0.0
            };
            state.advance(advance.x + advance.y + state.character_spacing + spacing);
        }
        Ok(())
    }

    fn place(&mut self, text: String, advance: Vec2, is_bold: bool, state: &State) {
        let to_page = state.transform
            * state.text
            * Affine::new([1.0 + state.stretch, 0.0, 0.0, 1.0, 0.0, state.rise]);
        let origin = to_page * Point::ZERO;
        let on_page = |vector: Vec2| to_page * vector.to_point() - origin;
        let (along, across) = match state.is_vertical() {
            true => (Vec2::new(0.0, -state.size), Vec2::new(state.size, 0.0)),
            false => (Vec2::new(state.size, 0.0), Vec2::new(0.0, state.size)),
        };
        let (along, size) = (on_page(along), on_page(across).length());
        let directions = [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)].map(Vec2::from);
        // Slanted text is a watermark or a label in a drawing.
        let turns = directions
            .iter()
            .position(|direction| direction.dot(along) > along.length() * 0.98);
        if let Some(turns) = turns
            && self.visible.contains(origin)
            && (0.01..10_000.0).contains(&size)
        {
            let direction = directions[turns];
            self.drawn.glyphs.push(Glyph {
                text,
                x: direction.dot(origin.to_vec2()) as f32,
                y: origin.to_vec2().cross(direction) as f32,
                width: on_page(advance).length() as f32,
                size: size as f32,
                is_bold,
                turns: turns as u8,
            });
        }
    }
}

fn check_page_size(bytes: usize) -> Result<()> {
    match bytes > MAX_PAGE_MB << 20 {
        true => Err(too_large(&format!("{MAX_PAGE_MB} MB in one page or font"))),
        false => Ok(()),
    }
}
