use vkprintf::ir::{Cursor, Shader};
use vkprintf::{ErrorKind, Instrumenter, Options, instrument};

fn printing(formats: &[&str]) -> Vec<u32> {
    let mut shader = Shader::compute([1; 3]);
    let print =
        |b: &mut vkprintf::ir::Builder| formats.iter().try_for_each(|text| b.printf(text, &[]).map(drop));
    shader.edit(Cursor::End, print).unwrap();
    shader.to_words()
}

fn storing_to(name: &str) -> Vec<u32> {
    let mut shader = Shader::compute([1; 3]);
    let store = |b: &mut vkprintf::ir::Builder| {
        let one = b.constant(1u32);
        b.variable(name, one).map(drop)
    };
    shader.edit(Cursor::End, store).unwrap();
    shader.to_words()
}

fn texts(instrumenter: &Instrumenter) -> Vec<(u32, &str)> {
    instrumenter.formats().formats().map(|(id, text)| (id, str::from_utf8(text).unwrap())).collect()
}

#[test]
fn modules_share_one_registry_that_only_grows() {
    let mut instrumenter = Instrumenter::new(&Options::default()).unwrap();
    let first = instrumenter.instrument(&printing(&["a", "b"])).unwrap().unwrap();
    instrumenter.instrument(&printing(&["c", "a"])).unwrap().unwrap();
    assert_eq!(texts(&instrumenter), [(1, "a"), (2, "b"), (3, "c")]);

    let again = instrumenter.instrument(&printing(&["a", "b"])).unwrap().unwrap();
    let alone = instrument(&printing(&["a", "b"]), &Options::default()).unwrap();
    assert_eq!((&again.spirv, &alone.spirv, texts(&instrumenter).len()), (&first.spirv, &first.spirv, 3));
    assert_eq!(again.specialization(0x7_0000_0010, 64), [(2000, 0x10), (2001, 7), (2002, 64)]);
}

#[test]
fn a_module_with_nothing_to_do_is_not_read_past_its_head() {
    let mut instrumenter = Instrumenter::new(&Options::default()).unwrap();
    let words = storing_to("x");
    assert!(instrumenter.instrument(&words).unwrap().is_none());
    assert!(instrumenter.instrument(&words[..words.len() - 3]).unwrap().is_none());
    for not_a_module in [&words[1..], &words[..7], &[]] {
        assert_eq!(instrumenter.instrument(not_a_module).unwrap_err().kind(), ErrorKind::Malformed);
    }
}

#[test]
fn a_trace_is_matched_module_by_module() {
    let mut options = Options::default();
    options.trace = vec!["sum".into(), "absent".into()];
    let mut instrumenter = Instrumenter::new(&options).unwrap();
    assert!(instrumenter.instrument(&storing_to("other")).unwrap().is_none());
    assert_eq!(instrumenter.unmatched_traces(), ["sum", "absent"]);
    assert!(instrumenter.instrument(&storing_to("sum")).unwrap().is_some());
    assert_eq!(instrumenter.unmatched_traces(), ["absent"]);
    assert_eq!(texts(&instrumenter), [(1, "sum = %u\n")]);
}

#[test]
fn a_module_that_fails_adds_no_format() {
    let mut options = Options::default();
    options.debug.skip = vec!["lower_halt".into()];
    let mut instrumenter = Instrumenter::new(&options).unwrap();
    instrumenter.instrument(&printing(&["a"])).unwrap();
    let mut aborting = Shader::from_words(&printing(&["b", "c"])).unwrap();
    aborting.edit(Cursor::End, |b| b.printf_abort("stop", &[])).unwrap();
    assert!(instrumenter.instrument(&aborting.to_words()).unwrap_err().to_string().contains("unlowered"));
    instrumenter.instrument(&printing(&["c"])).unwrap();
    assert_eq!(texts(&instrumenter), [(1, "a"), (2, "c")]);
}
