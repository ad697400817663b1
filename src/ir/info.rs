//! Shader info: NIR's summary of an entry point, gathered from its code whenever it is asked for.

use std::collections::BTreeSet;

use super::EntryPoint;
use super::analysis::ConstantValues;
use super::analysis::usage::{self, Handles};
use super::io::{Access, Io, builtin_name};
use super::parts::{ImageType, TypeInfo, Variable};
use super::{Function, Shader, Stage};
use crate::spirv::{BuiltIn, Dim, ExecutionMode, Id, StorageClass};

/// No device has this many locations or a bitset this many useful bits; past it, numbers are listed.
const MOST_BITS: u32 = 4096;

type Selector = fn(&Access) -> bool;

const MASKS: [(&str, Selector); 18] = [
    ("inputs_read", |a| !a.is_output && !a.patch),
    ("outputs_written", |a| a.is_write && !a.patch),
    ("outputs_read", |a| a.is_output && !a.is_write && !a.patch),
    ("per_primitive_inputs", |a| !a.is_output && a.per_primitive),
    ("per_primitive_outputs", |a| a.is_output && a.per_primitive),
    ("per_view_outputs", |a| a.is_output && a.per_view),
    ("inputs_read_16bit", |a| !a.is_output && a.is_16bit),
    ("outputs_written_16bit", |a| a.is_write && a.is_16bit),
    ("outputs_read_16bit", |a| a.is_output && !a.is_write && a.is_16bit),
    ("inputs_read_indirectly_16bit", |a| !a.is_output && a.is_16bit && a.indirect),
    ("outputs_accessed_indirectly_16bit", |a| a.is_output && a.is_16bit && a.indirect),
    ("patch_inputs_read", |a| !a.is_output && a.patch),
    ("patch_outputs_written", |a| a.is_write && a.patch),
    ("patch_outputs_read", |a| a.is_output && !a.is_write && a.patch),
    ("inputs_read_indirectly", |a| !a.is_output && !a.patch && a.indirect),
    ("outputs_accessed_indirectly", |a| a.is_output && !a.patch && a.indirect),
    ("patch_inputs_read_indirectly", |a| !a.is_output && a.patch && a.indirect),
    ("patch_outputs_accessed_indirectly", |a| a.is_output && a.patch && a.indirect),
];

/// In the order of NIR's `float_controls` bits, each with one bit for 16, 32 and 64.
const FLOAT_CONTROLS: [ExecutionMode; 5] = [
    ExecutionMode::DenormPreserve,
    ExecutionMode::DenormFlushToZero,
    ExecutionMode::SignedZeroInfNanPreserve,
    ExecutionMode::RoundingModeRTE,
    ExecutionMode::RoundingModeRTZ,
];

/// The fields that are not empty, each as its name and its text.
pub fn gather(
    shader: &Shader,
    entry: &EntryPoint,
    constants: &ConstantValues,
    io: &Io,
) -> Vec<(&'static str, String)> {
    let variables = usage::variables(shader, entry);
    let size = |class: StorageClass| usage::memory_size(shader, &variables, class, constants);
    let workgroup = usage::workgroup_size(shader, entry, constants);
    let mut fields = vec![
        ("entry_point", entry.name.clone()),
        ("stage", entry.stage.map_or("unknown".to_owned(), |stage| stage.to_string())),
        ("workgroup_size", workgroup.map(|[x, y, z]| format!("{x}, {y}, {z}")).unwrap_or_default()),
        (
            "shared_size",
            Some(size(StorageClass::Workgroup))
                .filter(|size| *size > 0)
                .map_or(String::new(), |size| size.to_string()),
        ),
    ];

    let code = usage::functions(shader, entry).into_iter().flat_map(Function::instructions);
    let (system_values, varyings): (Vec<Access>, Vec<Access>) =
        code.flat_map(|one| io.accesses(one, entry.stage)).partition(is_system_value);
    fields
        .extend(MASKS.map(|(name, selects)| (name, mask(varyings.iter().filter(|access| selects(access))))));
    fields.push(("system_values_read", mask(system_values.iter())));
    fields.extend(resource_bitsets(shader, entry, &variables));

    let controls = FLOAT_CONTROLS.iter().zip(0..).flat_map(|(&mode, group)| {
        let widths = shader
            .entries
            .modes(entry, mode)
            .filter_map(|width| [[16], [32], [64]].iter().position(|known| known == width));
        widths.map(move |width| 1u32 << (3 * group + width))
    });
    let controls = controls.reduce(|all, bit| all | bit);
    fields.push((
        "float_controls_execution_mode",
        controls.map(|bits| format!("{bits:#06x}")).unwrap_or_default(),
    ));
    if matches!(entry.stage, Some(Stage::Task | Stage::Mesh)) {
        fields.push(("task_payload_size", size(StorageClass::TaskPayloadWorkgroupEXT).to_string()));
    }
    fields.retain(|(_, text)| !text.is_empty());
    fields
}

/// Built-ins that come from the stage before count as inputs.
fn is_system_value(access: &Access) -> bool {
    let passed_on = [BuiltIn::Position, BuiltIn::PointSize, BuiltIn::ClipDistance, BuiltIn::CullDistance];
    !access.is_output
        && access.builtin.is_some_and(|builtin| passed_on.iter().all(|&other| other as u32 != builtin))
}

/// Locations as ranges, then built-ins by name: `0,3-5,Position`.
fn mask<'a>(accesses: impl Iterator<Item = &'a Access>) -> String {
    let (mut locations, mut builtins) = (BTreeSet::new(), BTreeSet::new());
    for access in accesses {
        match access.builtin {
            Some(builtin) => drop(builtins.insert(builtin)),
            None => locations.extend(access.reached.clone().take(MOST_BITS as usize)),
        }
    }
    let locations: Vec<u32> = locations.into_iter().collect();
    let ranges = locations.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    ranges.chain(builtins.into_iter().map(builtin_name)).collect::<Vec<_>>().join(",")
}

fn resource_bitsets(
    shader: &Shader,
    entry: &EntryPoint,
    variables: &[Variable],
) -> [(&'static str, String); 6] {
    let Handles { fetched, sampled, .. } = Handles::new(shader, entry);
    let types = shader.types();
    let handle = |variable: Id| types.info(types.without_arrays(types.pointee_of(variable)));
    let bindings = |test: &dyn Fn(Id) -> bool| {
        let chosen = variables.iter().map(|variable| variable.id).filter(|&variable| test(variable));
        bitset(chosen.filter_map(|variable| Some(shader.annotations.binding(variable)?.1)).collect())
    };
    let is_image = |variable: Id, test: fn(ImageType) -> bool| match handle(variable) {
        TypeInfo::SampledImage { image } => {
            matches!(types.info(image), TypeInfo::Image(image) if test(image))
        }
        other => matches!(other, TypeInfo::Image(image) if test(image)),
    };
    let has_sampler =
        |variable: Id| matches!(handle(variable), TypeInfo::Sampler | TypeInfo::SampledImage { .. });
    [
        ("textures_used", bindings(&|id| is_image(id, |image| !image.storage))),
        (
            "textures_used_by_txf",
            bindings(&|id| fetched.contains(&id) && is_image(id, |image| !image.storage)),
        ),
        ("samplers_used", bindings(&|id| sampled.contains(&id) && has_sampler(id))),
        ("images_used", bindings(&|id| is_image(id, |image| image.storage))),
        (
            "image_buffers",
            bindings(&|id| is_image(id, |image| image.storage && image.dim == Some(Dim::DimBuffer))),
        ),
        ("msaa_images", bindings(&|id| is_image(id, |image| image.storage && image.multisampled))),
    ]
}

/// Low word first: `0x00000000'00000002` is bit 33.
fn bitset(bits: BTreeSet<u32>) -> String {
    let mut words: Vec<u32> = Vec::new();
    for bit in bits.range(..MOST_BITS) {
        words.resize(*bit as usize / 32 + 1, 0);
        words[*bit as usize / 32] |= 1 << (bit % 32);
    }
    let words: Vec<String> = words.iter().map(|word| format!("{word:08x}")).collect();
    let low = (!words.is_empty()).then(|| format!("0x{}", words.join("'")));
    low.into_iter().chain(bits.range(MOST_BITS..).map(u32::to_string)).collect::<Vec<_>>().join(",")
}
