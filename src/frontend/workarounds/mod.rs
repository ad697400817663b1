//! Mends for faults in the compilers, one a file.
//!
//! Each has a test named `is_still_needed`, which looks at the compiler's own output. When a newer
//! compiler makes it fail, that file can go.

pub mod line_fixes;
pub mod naga_escapes;
pub mod naga_lines;
pub mod naga_names;
pub mod naga_ray_extensions;
mod naga_statements;
pub mod naga_workgroup_layout;
pub mod signed_remainders;
pub mod slang_append_buffers;
pub mod slang_integers;
pub mod unused_bindings;
mod wgsl_statements;

/// What glslang makes of a compute shader, with nothing mended after it.
#[cfg(test)]
fn from_glslang(text: &str) -> crate::ir::Shader {
    let options = super::CompileOptions::default();
    let source = test_source(text, &options);
    let output = super::glslang::compile(&source, crate::ir::Stage::Compute, &mut Vec::new());
    output.unwrap().module.into_shader().unwrap()
}

/// As [`from_glslang`], for naga.
#[cfg(test)]
fn from_naga(text: &str) -> crate::ir::Shader {
    use naga::back::spv;
    use naga::valid::{Capabilities, Validator};

    let module = naga::front::wgsl::parse_str(text).unwrap();
    let info = Validator::new(Default::default(), Capabilities::all()).validate(&module).unwrap();
    let options = spv::Options { flags: spv::WriterFlags::DEBUG, ..Default::default() };
    crate::ir::Shader::from_words(&spv::write_vec(&module, &info, &options, None).unwrap()).unwrap()
}

/// As [`from_glslang`], for slangc.
#[cfg(test)]
fn from_slangc(text: &str) -> crate::ir::Shader {
    let options = super::CompileOptions::default();
    let source = test_source(text, &options);
    let output = super::tool::run(
        super::slang::command("slangc".into(), &source),
        "-o",
        &[("a.slang", text)],
        &source,
    );
    output.unwrap().module.into_shader().unwrap()
}

#[cfg(test)]
fn test_source<'a>(text: &str, options: &'a super::CompileOptions) -> super::Source<'a> {
    super::Source { path: "test".as_ref(), name: "test".into(), text: text.into(), options }
}
