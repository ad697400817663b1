//! Shader info and IO semantics, from a real shader of each stage.

use crate::support::{Folder, files_under, project};

#[test]
fn info_and_io_semantics_of_each_stage() {
    let folder = Folder::new();
    let mut outline = String::new();
    for path in
        files_under(&project("tests/stages")).iter().filter(|path| path.extension().unwrap() != "slang")
    {
        let name = path.file_name().unwrap().to_str().unwrap();
        let printed = folder.copy(&format!("tests/stages/{name}")).vkprintf(&format!("print {name}")).ok();
        let (info, code) = printed.split_once("\n\n").unwrap();
        let semantics = code.lines().filter_map(|line| {
            let start = ["(location=", "(fbfetch="].iter().find_map(|mark| line.find(mark))?;
            Some(format!(
                "  {} {}\n",
                if line.trim().starts_with("store") { "write" } else { "read" },
                &line[start..]
            ))
        });
        outline += &format!("{info}\n{}\n", semantics.collect::<String>());
    }
    insta::assert_snapshot!(outline);
}

#[test]
fn a_built_shader_prints_as_ssa_with_its_stored_fields() {
    use vkprintf::ir::{BuiltIn, Comparison, Cursor, Shader};
    let mut shader = Shader::compute([8, 4, 1]);
    (shader.name, shader.label, shader.internal) =
        (Some("sample".into()), Some("for the printer".into()), true);
    let build = |b: &mut vkprintf::ir::Builder| {
        let (index, three, half) =
            (b.builtin(BuiltIn::LocalInvocationIndex)?, b.constant(3u32), b.constant(0.5f32));
        let is_late = b.compare(Comparison::Greater, index, three)?;
        b.push_loop();
        b.push_if(is_late)?;
        b.printf_fmt("late %u %f\n", &[index, half])?;
        b.pop_if()?;
        let least = b.phi(three, index)?;
        b.variable("least", least)?;
        b.break_if(is_late)?;
        b.pop_loop()
    };
    shader.edit(Cursor::End, build).unwrap();
    insta::assert_snapshot!(shader);
}
