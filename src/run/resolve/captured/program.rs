//! Gives a run the resources of a program's command: in the program's formats, and sharing what they shared.

use rustc_hash::{FxHashMap, FxHashSet};

use super::restore::{kind_of, spell};
use crate::Result;
use crate::data::{Held, Memory, Rank, Sizing, Store, TexelFormat};
use crate::diagnostic::{counted, ensure, error};
use crate::ir::layout::{Layout, Shape};
use crate::passes::pipeline::translate_addresses::ROW_BYTES;
use crate::run::capture::manifest::{CapturedKind, CapturedPart, CapturedResource, Manifest};
use crate::run::resolve::bindings::resource_type::numbers_of;
use crate::run::resolve::{PlanBuilder, Readbacks};
use crate::vulkan::resources::{Aspects, Format, ImageShape, ImageUses, Usage, Window};
use crate::vulkan::texels::{Texels, extent_of_level};

/// The memory of each resource that windows or buffer references lead into.
pub fn add_bases(store: &mut Store, capture: &Manifest) -> Result<FxHashMap<usize, usize>> {
    let with_parts =
        FxHashSet::from_iter(capture.resources.iter().filter_map(|one| Some(one.part_of.as_ref()?.resource)));
    let mut bases = FxHashMap::default();
    for (number, own) in capture
        .resources
        .iter()
        .enumerate()
        .filter(|(number, own)| own.address.is_some() || with_parts.contains(number))
    {
        let base = match own.kind {
            CapturedKind::WholeImage { texels, dimensions } => {
                store.add_base_image(own.name.clone(), base_shape(texels, dimensions))?
            }
            _ => store.add_base_buffer(own.name.clone(), own.size, own.address)?,
        };
        store.memories[base].bytes =
            Held::Shared(own.contents.as_ref().map(|stored| stored.bytes.clone()).unwrap_or_default());
        bases.insert(number, base);
    }
    Ok(bases)
}

fn base_shape(
    Texels { format, mut extent, levels, layers, samples }: Texels,
    dimensions: usize,
) -> ImageShape {
    let arrayed = dimensions < 3;
    extent.iter_mut().skip(dimensions).take(1).for_each(|length| *length = layers);
    ImageShape {
        uses: ImageUses::empty(),
        format: Format::from_raw(format),
        dimensions,
        cube: false,
        arrayed,
        extent,
        levels,
        samples,
    }
}

/// Fails if the shader would read other numbers than the format has. A target may have any.
fn texel_for(own: &Memory, format: i32, aspects: Aspects, samples: u32) -> Result<TexelFormat> {
    let format = Format::from_raw(format);
    let aspect = [Aspects::DEPTH, Aspects::STENCIL]
        .into_iter()
        .find(|&one| aspects.contains(one))
        .unwrap_or(Aspects::COLOR);
    let (taken, held) = (numbers_of(&own.texel()), TexelFormat::numbers_of(format, aspect));
    let is_a_target = own.image().is_some_and(|shape| shape.is_attached());
    ensure!(
        taken == held || is_a_target,
        Usage,
        "`{}` is of {taken}, but its format is {format:?}",
        own.name
    );
    Ok(TexelFormat::of_aspect(format, aspect, samples)
        .unwrap_or(TexelFormat { format, ..TexelFormat::uncompressed(format) }))
}

/// Gives a memory the format of its resource, and a target its size too. Format 0 is for what was never bound.
pub fn adopt_format(store: &mut Store, memory: usize, resource: &CapturedResource) -> Result<()> {
    let own = &store.memories[memory];
    match (&resource.kind, own.usage) {
        (&CapturedKind::Image { format: format @ 1.., extent }, Some(Usage::Image(shape))) => {
            let aspects = ImageShape { format: Format::from_raw(format), ..shape }.aspects();
            let TexelFormat { format, layout } = texel_for(own, format, aspects, 1)?;
            let shape = ImageShape {
                format,
                extent: if shape.is_attached() { extent } else { shape.extent },
                ..shape
            };
            store.lay_out_image(memory, layout, shape)?;
            let is_plain =
                shape.texels().bytes() == store.memories[memory].size && !shape.extent.contains(&0);
            ensure!(is_plain, Malformed, "an image of format {format:?} must be a part of a whole image");
        }
        (&CapturedKind::TexelBuffer { format: format @ 1.. }, Some(Usage::Texels { storage, .. })) => {
            let TexelFormat { format, layout } = texel_for(own, format, Aspects::COLOR, 1)?;
            let own = &mut store.memories[memory];
            (own.layout, own.usage) =
                (Layout::array(layout.clone(), None, layout.size), Some(Usage::Texels { format, storage }));
        }
        _ => {}
    }
    Ok(())
}

pub fn open_window(
    store: &mut Store,
    memory: usize,
    resource: &CapturedResource,
    part: &CapturedPart,
    base: usize,
) -> Result<()> {
    let own = &store.memories[memory];
    if let Some(((shape, whole), view)) = own.image().zip(store.memories[base].image()).zip(part.view) {
        let mut extent = extent_of_level(whole.texels().extent, view.first_level);
        let layers = match (shape.cube, shape.arrayed) {
            (true, true) => view.layers / 6 * 6,
            (true, false) => 6,
            (false, arrayed) => {
                if arrayed {
                    view.layers
                } else {
                    1
                }
            }
        };
        let fits = shape.dimensions == whole.dimensions
            && (1..=view.layers).contains(&layers)
            && (!shape.cube || extent[0] == extent[1]);
        ensure!(
            fits,
            Usage,
            "`{}` is {}, and the program's view is {}D with {}",
            own.name,
            if shape.cube { "a cube".to_owned() } else { format!("a {}D image", shape.dimensions) },
            whole.dimensions,
            counted(view.layers.into(), "layer")
        );
        extent.iter_mut().skip(shape.dimensions).take(1).for_each(|length| *length = layers);
        let TexelFormat { format, layout } =
            texel_for(own, view.format, Aspects::from_raw(view.aspects), whole.samples)?;
        store.lay_out_image(
            memory,
            layout,
            ImageShape { format, extent, levels: view.levels, samples: whole.samples, ..shape },
        )?;
        store.memories[memory].sizing = if shape.is_attached() { Sizing::Length } else { Sizing::Value };
        name_the_stencil(store, memory, base);
    } else {
        adopt_format(store, memory, resource)?;
        (store.memories[memory].size, store.memories[memory].sizing) = (resource.size, Sizing::Length);
    }
    store.open_window(memory, Window { base, offset: part.offset, view: part.view });
    Ok(())
}

fn name_the_stencil(store: &mut Store, memory: usize, base: usize) {
    let (whole, is_attached) =
        (store.whole(base), store.memories[memory].image().is_some_and(|shape| shape.is_attached()));
    if let (Shape::Struct(members), true) = (&whole.layout.shape, is_attached)
        && let Some(stencil) = members.iter().find(|member| member.name == "stencil")
    {
        store.name_part("stencil", Rank::Fallback, &whole.at(stencil.offset, &stencil.layout));
    }
}

/// Gives each base what the caller has put in its windows. So many of the filled places are the capture's own.
pub fn settle(
    builder: &mut PlanBuilder,
    given: usize,
    swaps: &[[usize; 2]],
    readbacks: &Readbacks,
) -> Result<()> {
    let (store, filled) =
        (&mut builder.store, FxHashSet::from_iter(builder.filled[given..].iter().map(|place| place.memory)));
    for &[first, second] in swaps {
        let [first, second] = [first, second].map(|memory| &store.memories[memory]);
        let are_alike =
            spell(&kind_of(first)) == spell(&kind_of(second)) && first.window.or(second.window).is_none();
        ensure!(
            are_alike,
            Usage,
            "`{}` and `{}` cannot be swapped: they differ in format, or are parts of others",
            first.name,
            second.name
        );
    }
    let windows =
        Vec::from_iter((0..store.memories.len()).filter(|&memory| store.memories[memory].window.is_some()));
    let mut changed = filled.clone();
    for &memory in &windows {
        if filled.contains(&memory) {
            changed.insert(store.base_of(memory));
            take_new_values(store, memory)?;
        } else if !has_its_extent(store, memory) {
            return Err(super::restore::resized_without_contents(&store.memories[memory]));
        }
    }
    for memory in windows {
        if changed.contains(&store.base_of(memory)) {
            store.refresh_window(memory);
        }
    }
    let expected =
        readbacks.expectations.iter().flat_map(|(_, expected)| &expected.pieces).map(|piece| &piece.place);
    let mut read = readbacks
        .places
        .iter()
        .map(|(_, place)| place)
        .chain(expected)
        .map(|place| &store.memories[place.memory]);
    match read.find(|own| own.is_compressed()) {
        Some(own) => Err(error!(Usage, "`{}` is compressed, so only a shader can read its texels", own.name)),
        None => Ok(()),
    }
}

fn has_its_extent(store: &Store, memory: usize) -> bool {
    let (own, base) = (&store.memories[memory], &store.memories[store.base_of(memory)]);
    let Some(((shape, whole), view)) =
        own.image().zip(base.image()).zip(own.window.and_then(|window| window.view))
    else {
        return true;
    };
    shape.texels().extent == extent_of_level(whole.texels().extent, view.first_level)
        && shape.texels().layers <= view.layers
}

fn take_new_values(store: &mut Store, memory: usize) -> Result<()> {
    let own = &store.memories[memory];
    let fits = own.bytes.len() as u64 <= own.size && has_its_extent(store, memory) && !own.is_compressed();
    if fits && own.image().is_none_or(|shape| shape.levels == 1) {
        return store.write_back(memory);
    }
    detach(store, memory)
}

/// Makes an image that is only sampled one of its own. If it had further levels, it gets new ones.
pub fn detach(store: &mut Store, memory: usize) -> Result<()> {
    let own = &mut store.memories[memory];
    let can_detach = |shape: &ImageShape| {
        shape.uses == ImageUses::SAMPLED && shape.aspects() == Aspects::COLOR && shape.samples == 1
    };
    let shape = own.image().filter(can_detach).ok_or_else(|| {
        error!(
            Usage,
            "`{}` is a part of one of the program's resources, so it must keep its size and its levels",
            own.name
        )
    })?;
    let format =
        if own.is_compressed() { TexelFormat::uncompressed(shape.format).format } else { shape.format };
    let levels = if shape.levels > 1 { shape.all_levels() } else { 1 };
    (own.window, own.usage) = (None, Some(Usage::Image(ImageShape { format, levels, ..shape })));
    Ok(())
}

/// The table in which shaders look up the program's addresses, if it had any.
pub fn add_address_table(store: &mut Store) -> Result<Option<usize>> {
    let rows = Vec::from_iter(store.addressed.iter().map(|(&address, &base)| (address, base)));
    if rows.is_empty() {
        return Ok(None);
    }
    let table = store.add_base_buffer(
        "the program's addresses".to_owned(),
        rows.len() as u64 * u64::from(ROW_BYTES),
        None,
    )?;
    let (own, address_bytes) = (&mut store.memories[table], size_of::<u64>() as u64);
    own.is_used = true;
    for (offset, (address, base)) in (0..).step_by(ROW_BYTES as usize).zip(rows) {
        own.room(offset, address_bytes)?.copy_from_slice(&address.to_le_bytes());
        own.links.insert(offset + address_bytes, base);
    }
    Ok(Some(table))
}
