//! Lays a value over a place: to fill it before a run, or to say what it should hold after one.

mod json;
mod scalars;

use std::borrow::Cow;

use bytes::Bytes;

use super::columns::ElementShape;
use super::expectation::Piece;
use super::grid::{Grid, Origin};
use super::numbers::Numbers;
use super::value::Form;
use super::{Data, Expectation, Place, Sizing, Store, axes, npz, pixels};
use crate::api_names::{LENGTHS, SIZE};
use crate::diagnostic::{counted, ensure, error};
use crate::ir::layout::{Layout, Shape};
use crate::vulkan::resources::ImageShape;
use crate::{ErrorKind, Result, text};

pub fn set(store: &mut Store, name: &str, data: &Data) -> Result<()> {
    Filler { store, expectation: None, sparse: None, name }.fill(data).map(drop)
}

pub fn expect(store: &mut Store, name: &str, data: &Data) -> Result<Expectation> {
    let mut expectation = Expectation::default();
    let place = Filler { store, expectation: Some(&mut expectation), sparse: None, name }.fill(data)?;
    let is_checked = expectation.count() > 0 || !expectation.wrong_sizes.is_empty();
    ensure!(
        is_checked || store.runtime_length(&place) == Some(0),
        Usage,
        "no value of `{name}` would be compared"
    );
    Ok(expectation)
}

struct Filler<'a> {
    store: &'a mut Store,
    expectation: Option<&'a mut Expectation>,
    /// What is expected so far of the array that JSON is being laid over.
    sparse: Option<Piece>,
    name: &'a str,
}

impl Filler<'_> {
    fn fill(&mut self, data: &Data) -> Result<Place> {
        let place = self.store.resolve_with(self.name, self.expectation.is_some())?;
        self.form(place.clone(), &data.form)
            .map_err(|error| text::explain(error, data.warning.as_slice()))?;
        Ok(place)
    }

    fn form(&mut self, place: Place, form: &Form) -> Result<()> {
        // A row of a table stands for a texel of an image.
        let texels = self.store.whole_image(&place).map(|_| self.store.memories[place.memory].texel());
        let layout = texels.map_or(place.layout.clone(), |texel| Layout::array(texel, None, 1));
        let target = ElementShape { path: self.name, layout: &layout };
        match form {
            Form::Grid(grid) => self.grid(place, &*grid.for_target(&target)?, self.name),
            Form::Table(table) => self.grid(place, &table.grid(&target)?, self.name),
            Form::Json(document) => self.document(place, document.root()),
            Form::Raw(bytes) => self.raw(place, bytes),
            Form::Archive(bytes) => self.form(place, &npz::read_for(bytes, self.name)?),
            Form::Deferred(deferred) => {
                self.store.check_room(&place, deferred.amount)?;
                self.form(place, deferred.load()?)
            }
        }
    }

    /// Makes the runtime array that ends a place hold `length` elements, or notes that it will not.
    fn fit_length(&mut self, place: &Place, length: u64, path: &str) -> Result<()> {
        let Some(actual) = self.store.runtime_length(place) else { return Ok(()) };
        // The tail of an array whose length nobody chose is of no interest.
        if self.expectation.is_some() && self.store.grow_unchosen(place, length)? {
            return Ok(());
        }
        match (&mut self.expectation, self.store.memories[place.memory].sizing) {
            (Some(expectation), _) => {
                expectation.wrong_sizes.extend(
                    (length != actual)
                        .then(|| format!("`{path}` has {}, expected {length}", counted(actual, "element"))),
                );
            }
            (None, Sizing::Length) => {
                ensure!(
                    length <= actual,
                    Usage,
                    "{} do not fit in `{path}`, whose {LENGTHS} is {actual}",
                    counted(length, "element")
                );
            }
            (None, _) => self.store.resize_array(place, length, Sizing::Value)?,
        }
        Ok(())
    }

    /// As `fit_length`, for an image. With no `size` the data is a plain list of texels.
    fn fit_image(
        &mut self,
        place: Place,
        image: ImageShape,
        size: Option<Vec<u64>>,
        texels: u64,
    ) -> Result<Place> {
        let actual = image.extent.map(u64::from);
        let spell = |size: &[u64]| size.iter().map(u64::to_string).collect::<Vec<_>>().join("x");
        let agrees = match &size {
            // Layers may be given one under the other.
            Some(size) => size[0] == actual[0] && texels == actual.iter().product::<u64>(),
            None => texels <= actual.iter().product::<u64>(),
        };
        let (name, given, has) =
            (self.name, spell(size.as_deref().unwrap_or(&[texels])), spell(&actual[..image.rank()]));
        let memory = &self.store.memories[place.memory];
        let is_unchosen = memory.sizing == Sizing::Default && memory.bytes.is_empty();
        match (&mut self.expectation, memory.sizing) {
            (Some(_), _) if is_unchosen && !agrees && size.is_some() => {
                self.store.resize_image(place.memory, image, &size.unwrap_or_default(), Sizing::Value)?
            }
            (Some(expectation), _) => expectation
                .wrong_sizes
                .extend((!agrees).then(|| format!("`{name}` is {has}, expected {given}"))),
            (None, Sizing::Length) => {
                let option = if image.is_attached() { SIZE } else { LENGTHS };
                ensure!(agrees, Usage, "{given} texels do not fit `{name}`, whose {option} is {has}")
            }
            (None, _) if agrees && texels == actual.iter().product::<u64>() => {
                self.store.memories[place.memory].sizing = Sizing::Value
            }
            (None, _) => {
                let size = size.unwrap_or(vec![texels]);
                self.store.resize_image(place.memory, image, &size, Sizing::Value).map_err(|error| {
                    match error.kind() {
                        ErrorKind::Limit if size.len() > 1 => error,
                        _ => error.help(format!("give its size with {LENGTHS}")),
                    }
                })?;
            }
        }
        Ok(self.store.whole(place.memory))
    }

    fn grid(&mut self, place: Place, grid: &Grid, path: &str) -> Result<()> {
        let is_image = self.store.whole_image(&place).is_some();
        if !is_image {
            axes::check(grid, &place.layout, path)?;
        }
        self.keep_shape(&place, grid);
        if is_image
            && self.store.memories[place.memory].is_bottom_up
            && matches!(grid.origin, Origin::Picture { .. })
        {
            return self.grid_in_order(place, &grid.upside_down()?, path);
        }
        self.grid_in_order(place, grid, path)
    }

    /// For a dump. An input's shape outranks an expectation's, and a table's only counts over plain scalars.
    fn keep_shape(&mut self, place: &Place, grid: &Grid) {
        let holds_scalars = place.layout.runtime_array().map_or_else(
            || matches!(&place.layout.shape, Shape::Array { element, .. } if element.scalars == 1),
            |(_, element, _)| element.scalars == 1,
        );
        let is_shaped = match (grid.origin, &grid.shape[..]) {
            (Origin::Array | Origin::Bytes, _) => true,
            (Origin::Table(_), &[_, columns]) => holds_scalars && columns > 1,
            _ => false,
        };
        let shapes = &mut self.store.memories[place.memory].given_shapes;
        if is_shaped && (self.expectation.is_none() || !shapes.contains_key(&place.offset)) {
            shapes.insert(place.offset, grid.shape.iter().map(|&length| length as u64).collect());
        } else if self.expectation.is_none() && place.layout.runtime_array().is_some() {
            shapes.remove(&place.offset);
        }
    }

    fn grid_in_order(&mut self, mut place: Place, grid: &Grid, path: &str) -> Result<()> {
        let mut numbers = Cow::Borrowed(&grid.numbers);
        let element = match &place.layout.shape {
            Shape::Array { element, .. } => Some(&**element),
            _ => place.layout.runtime_array().map(|(_, element, _)| element),
        };
        if let Some(image) = self.store.whole_image(&place) {
            let channels = self.store.memories[place.memory].texel().scalars as usize;
            let (size, given) = pixels::size_and_channels(grid, image, channels)?;
            numbers = pixels::with_channels(grid, given, channels)?;
            place = self.fit_image(place, image, size, grid.numbers.len().div_ceil(given) as u64)?;
        } else if let (Origin::Picture { .. }, Some(wanted @ 3..=4)) =
            (grid.origin, element.map(|element| element.scalars))
        {
            numbers = pixels::with_channels(grid, grid.shape[2], wanted as usize)?;
        }
        self.flat(&place, &numbers, grid.origin, path)
    }

    /// Fills scalars in declaration order. What a short list leaves out is zero.
    fn flat(&mut self, place: &Place, numbers: &Numbers, origin: Origin, path: &str) -> Result<()> {
        let (count, fixed) = (numbers.len() as u64, place.layout.scalars);
        let is_image = self.store.whole_image(place).is_some();
        match place.layout.runtime_array().map(|(_, element, _)| element.scalars).filter(|each| *each > 0) {
            Some(each) if count > fixed || fixed == 0 => {
                let values = counted(count - fixed, "value");
                ensure!(
                    (count - fixed) % each == 0,
                    Usage,
                    "{values} do not make whole elements of `{path}`, which have {each} each"
                );
                self.fit_length(place, (count - fixed) / each, path)?;
            }
            _ if count > fixed && !is_image => {
                let too_many =
                    error!(Usage, "{} do not fit in `{path}`, which holds {fixed}", counted(count, "value"));
                return Err(if place.layout.has_references {
                    too_many.help("set each array element or reference by its own name")
                } else {
                    too_many
                });
            }
            _ => {}
        }

        let is_unsized_image = is_image && self.store.memories[place.memory].sizing == Sizing::Default;
        let leaves_rest = self.expectation.is_some() && is_unsized_image;
        self.write_numbers(place, numbers, origin, if leaves_rest { count } else { count.max(fixed) })
    }

    /// The bytes as they lie in memory, padding included.
    fn raw(&mut self, mut place: Place, bytes: &Bytes) -> Result<()> {
        let (length, name) = (bytes.len() as u64, self.name);
        let whole = |start: u64, stride: u64| {
            let count = length.checked_sub(start).filter(|rest| rest % stride == 0).map(|rest| rest / stride);
            count.ok_or_else(|| error!(Usage, "{length} bytes do not make whole elements of `{name}`, which start at {start} and take {stride} each"))
        };
        if let Some(image) = self.store.whole_image(&place) {
            let texels = whole(0, self.store.memories[place.memory].texel().size)?;
            place = self.fit_image(place, image, None, texels)?;
        } else if let Some((offset, _, stride)) = place.layout.runtime_array() {
            self.fit_length(&place, whole(offset, stride)?, name)?;
        } else {
            let room = self.store.extent(&place);
            // A host's struct may end in padding that the shader's lacks.
            let padded = if place.offset + room == self.store.memories[place.memory].size && room > 8 {
                room.next_multiple_of(16)
            } else {
                room
            };
            ensure!(length <= padded, Usage, "{length} bytes do not fit in `{name}`, which takes {room}");
        }
        let length = length.min(self.store.extent(&place)) as usize;
        self.write_bytes(place, bytes.slice(..length))
    }
}
