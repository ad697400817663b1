//! An error names what its reader can change: an option in the library, a flag in the binary.

use vkprintf::frontend::{CompileOptions, compile};
use vkprintf::run::{Data, Job, RunOptions};

use crate::support::{Folder, HEADER, files_under, glsl, project};

const SHADER: &str = "layout(binding = 0) buffer B { uint v[]; };\nvoid main() { v[0] = 1u; }";

#[test]
fn the_library_names_options_where_the_binary_names_flags() {
    type Change = fn(&mut RunOptions);
    let cases: [(Change, &str, &str, &str); 5] = [
        (|o| o.groups = Some([0, 1, 1]), "`RunOptions::groups` cannot", "--groups 0", "--groups cannot be 0"),
        (|o| o.size = Some([2, 2]), "`RunOptions::size` is for", "--size 2x2", "--size is for fragment"),
        (|o| o.read_back.push("w".into()), "`RunOptions::read_back` w: ", "--dump w", "--dump w: "),
        (
            |o| o.set.push(("w".into(), Data::parse("1").unwrap())),
            "`RunOptions::set` w: ",
            "--set w=1",
            "--set w: ",
        ),
        (
            |o| (o.buffer_size, o.max_buffer_size) = (Some(64), Some(32)),
            "`RunOptions::buffer_size` 64 is past `RunOptions::max_buffer_size` 32",
            "--buffer-size 64 --max-buffer-size 32",
            "--buffer-size 64 is past --max-buffer-size 32",
        ),
    ];
    let (words, folder) = (glsl(SHADER), Folder::new());
    folder.shader("a.comp", SHADER);
    for (change, in_library, flags, in_binary) in cases {
        let mut options = RunOptions::default();
        change(&mut options);
        let error = Job::new(&words, &options).err().unwrap().to_string();
        assert!(error.contains(in_library), "{error}");
        folder.vkprintf(&format!("run a.comp {flags}")).fails(2, in_binary);
    }

    let source = format!("{HEADER}{SHADER}");
    let error = compile("a.glsl", source.as_bytes(), &CompileOptions::default()).unwrap_err();
    assert_eq!(error.diagnostic().help.as_deref(), Some("give `CompileOptions::stage`"));
    folder.write("a.glsl", source).vkprintf("check a.glsl").fails(2, "help: give --stage");
}

#[test]
fn no_line_of_the_library_spells_a_flag() {
    let help = Folder::new().vkprintf("completions bash").ok();
    let flags: Vec<&str> =
        help.split([' ', '"', '\n', ')']).filter(|word| word.starts_with("--") && word.len() > 2).collect();
    // spirv-as has this flag too.
    let flags: Vec<&str> = flags.into_iter().filter(|flag| *flag != "--target-env").collect();
    assert!(flags.contains(&"--groups"));
    let is_the_binarys = |path: &std::path::Path| {
        ["src/cli", "src/exec", "src/recording", "src/suite"].iter().any(|own| path.starts_with(project(own)))
    };
    let is_rust = |path: &std::path::Path| path.extension().is_some_and(|own| own == "rs");
    for path in files_under(&project("src")).iter().filter(|path| is_rust(path) && !is_the_binarys(path)) {
        let source = std::fs::read_to_string(path).unwrap();
        let mut words = source.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
        assert_eq!(words.find(|word| flags.contains(word)), None, "{}", path.display());
    }
}
