//! WGSL through naga.

use naga::back::{PipelineConstants, pipeline_constants, spv};
use naga::proc::BoundsCheckPolicy::{Restrict, Unchecked};
use naga::valid::{Capabilities, ValidationFlags, Validator};

use super::workarounds::{naga_escapes, naga_names, naga_ray_extensions, naga_workgroup_layout};
use super::{Output, Source};
use crate::api_names::{COMPILER_FLAGS, OVERRIDES};
use crate::diagnostic::{ensure, error};
use crate::{Diagnostic, Error, Result};

pub(super) fn compile(source: &Source) -> Result<Output> {
    let text = &source.text;
    ensure!(
        source.options.compiler_flags.is_empty(),
        Usage,
        "{COMPILER_FLAGS}: the embedded naga takes no flag"
    );
    let line = |at: Option<naga::SourceLocation>| at.map(|at| source.line(at.line_number));
    let module = naga::front::wgsl::parse_str(text).map_err(|fault| {
        let error = error!(Compile, "{}", fault.message()).at(line(fault.location(text)));
        let details: Vec<&str> = fault
            .labels()
            .map(|(_, label)| label)
            .chain(fault.notes())
            .filter(|text| !text.is_empty())
            .collect();
        if details.is_empty() { error } else { error.help(details.join("; ")) }
    })?;
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).map_err(|fault| {
        // The spans run from the whole function down to the expression at fault.
        let innermost = fault.spans().last().map(|(span, _)| span.location(text));
        with_causes(fault.as_inner()).at(line(innermost))
    })?;
    let (mut module, info) =
        naga_names::parse_with_marks(text).map_err(|error| error.within(&source.name))?;
    naga_escapes::mend(&mut module, source)?;

    let (constants, overrides) = override_values(&module, source);
    let chosen = module.entry_points.iter().find(|entry| Some(&entry.name) == source.options.entry.as_ref());
    let chosen =
        chosen.filter(|_| !source.options.keeps_uncalled).map(|entry| (entry.stage, entry.name.as_str()));
    let (module, info) = pipeline_constants::process_overrides(&module, &info, chosen, &constants)
        .map_err(|fault| explain_overrides(with_causes(&fault).within(&source.name), &module, source))?;

    // Past 1.4, Vulkan also forbids the layouts that naga leaves on local variables.
    let minor = source.options.target_env.map_or(4, |target| target.spirv_minor().min(4));
    let options = spv::Options {
        lang_version: (1, minor as u8),
        flags: spv::WriterFlags::DEBUG | spv::WriterFlags::LABEL_VARYINGS,
        bounds_check_policies: naga::proc::BoundsCheckPolicies {
            index: if source.options.unclamped_indices { Unchecked } else { Restrict },
            ..Default::default()
        },
        // Its loop counters would show up in traces, and a hang has a timeout here.
        force_loop_bounding: false,
        debug_info: Some(spv::DebugInfo {
            source_code: text,
            file_name: &source.name,
            language: spv::SourceLanguage::WGSL,
        }),
        ..Default::default()
    };
    let spirv = spv::write_vec(&module, &info, &options, None)
        .map_err(|fault| with_causes(&fault).within(&source.name))?;
    let has_workgroup_memory =
        module.global_variables.iter().any(|(_, one)| one.space == naga::AddressSpace::WorkGroup);
    let warning = Diagnostic::new(
        "before Vulkan 1.2, naga gives workgroup arrays and structs a layout that Vulkan forbids",
    );
    let warnings = Vec::from_iter((has_workgroup_memory && minor < 4).then_some(warning));
    Output { overrides, warnings, ..spirv.into() }.mended(source, |shader| {
        naga_names::take_marks(shader)?;
        naga_ray_extensions::mend(shader);
        if minor >= 4 { naga_workgroup_layout::mend(shader) } else { Ok(()) }
    })
}

/// An override with neither a default nor a value is zero, which may be the cause.
fn explain_overrides(error: Error, module: &naga::Module, source: &Source) -> Error {
    let is_given = |name: &&str| source.options.overrides.iter().any(|(given, _)| given == name);
    let without_default = module.overrides.iter().filter(|(_, one)| one.init.is_none());
    let unset: Vec<&str> =
        without_default.filter_map(|(_, one)| one.name.as_deref()).filter(|name| !is_given(name)).collect();
    if unset.is_empty() {
        error
    } else {
        error.help(format!("these are 0 unless {OVERRIDES} gives them: {}", unset.join(", ")))
    }
}

fn with_causes(fault: &(dyn std::error::Error + 'static)) -> Error {
    let chain: Vec<String> =
        std::iter::successors(Some(fault), |fault| fault.source()).map(ToString::to_string).collect();
    error!(Compile, "{}", chain.join(": "))
}

/// naga's values for the overrides, with zero for one that has no default, and the names they go by.
fn override_values(module: &naga::Module, source: &Source) -> (PipelineConstants, Vec<String>) {
    let (mut constants, mut all_names) = (PipelineConstants::default(), Vec::new());
    for (_, constant) in module.overrides.iter() {
        let names: Vec<String> =
            constant.name.iter().cloned().chain(constant.id.map(|id| format!("#{id}"))).collect();
        let given = source
            .options
            .overrides
            .iter()
            .rev()
            .find(|(name, _)| names.contains(name))
            .map(|(_, value)| *value);
        let key = constant.id.map(|id| id.to_string()).or_else(|| constant.name.clone());
        constants.extend(key.zip(given.or(constant.init.is_none().then_some(0.0))));
        all_names.extend(names);
    }
    (constants, all_names)
}
