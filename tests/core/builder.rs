use vkprintf::ir::{BinaryOp, Builder, BuiltIn, Cursor, Shader};
use vkprintf::{ErrorKind, Options, instrument};

fn refusal(build: impl FnMut(&mut Builder) -> vkprintf::Result<()>) -> String {
    let mut shader = Shader::compute([1; 3]);
    let before = shader.to_words();
    let error = shader.edit(Cursor::End, build).unwrap_err();
    assert_eq!(shader.to_words(), before, "a failed edit changes nothing");
    error.to_string()
}

#[test]
fn printf_fmt_refuses_a_mismatch() {
    let error = refusal(|b| {
        let value = b.constant(1i32);
        b.printf_fmt("%f", &[value]).map(drop)
    });
    assert!(error.starts_with("`%f` is given an int"), "{error}");
}

#[test]
fn misuse_is_an_error_not_an_invalid_module() {
    let mixed = refusal(|b| {
        let (int, float) = (b.constant(1u32), b.constant(1f32));
        b.binary(BinaryOp::Add, int, float).map(drop)
    });
    assert_eq!(mixed, "expected a value of type u32, found f32");
    let escaped = refusal(|b| {
        let yes = b.constant(true);
        b.push_if(yes)?;
        let inner = b.builtin(BuiltIn::LocalInvocationIndex)?;
        b.pop_if()?;
        b.printf_fmt("%u", &[inner]).map(drop)
    });
    assert!(escaped.starts_with("a value is used outside"), "{escaped}");
    assert!(refusal(|b| b.pop_if()).contains("no `if`"));
    assert!(refusal(|b| b.printf_fmt_at_px(0, 0, "x", &[])).contains("no built-in FragCoord"));
    assert!(refusal(|b| b.printf(&"x".repeat(65_537), &[]).map(drop)).contains("limit of 64 KiB"));
}

#[test]
fn a_shader_that_never_prints_is_left_untouched() {
    let words = Shader::fragment().to_words();
    let lowered = instrument(&words, &Options::default()).unwrap();
    assert_eq!(lowered.spirv, words);
    assert!(lowered.requirements.features.is_empty());
}

#[test]
fn unknown_opcodes_pass_through_in_every_version() {
    for minor in 0..=6 {
        let mut words = Shader::compute([1; 3]).to_words();
        words[1] = 1 << 16 | minor << 8;
        let unknown = [3 << 16 | 60_000, 0xdead, 0xbeef];
        // Before the function's return, and after the first capability.
        words.splice(words.len() - 2..words.len() - 2, unknown);
        words.splice(7..7, unknown);
        assert_eq!(instrument(&words, &Options::default()).unwrap().spirv, words);
        let swapped: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
        assert_eq!(Shader::from_bytes(&swapped).unwrap().to_words(), words);
    }
}

#[test]
fn a_huge_id_bound_and_deep_types_are_refused() {
    let mut words = Shader::compute([1; 3]).to_words();
    let nested = |depth: u32| {
        let function = words.iter().rposition(|&word| word == 5 << 16 | 54).unwrap();
        let structs = (0..depth).flat_map(|level| [3 << 16 | 30, 101 + level, 100 + level]);
        let mut deep = words.clone();
        deep.splice(function..function, [4 << 16 | 21, 100, 32, 0].into_iter().chain(structs));
        deep[3] = 101 + depth;
        instrument(&deep, &Options::default()).map(drop).map_err(|error| error.kind())
    };
    assert_eq!((nested(255), nested(256)), (Ok(()), Err(ErrorKind::Limit)));
    words[3] = u32::MAX;
    assert_eq!(Shader::from_words(&words).unwrap_err().kind(), ErrorKind::Limit);
}
