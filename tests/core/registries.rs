use vkprintf::buffer::decode;
use vkprintf::format::Registry;
use vkprintf::ir::{Cursor, Shader};
use vkprintf::{Options, instrument};
use xxhash_rust::xxh32::xxh32;

use crate::{log, registry, texts};

/// Mesa's serialized table, from each format's strings and argument sizes.
fn mesa_table(formats: &[(&[u8], &[u32])]) -> Vec<u8> {
    let mut table = (formats.len() as u32).to_le_bytes().to_vec();
    for (strings, sizes) in formats {
        table.resize(table.len().next_multiple_of(4), 0);
        table.extend(
            [sizes.len() as u32, strings.len() as u32]
                .iter()
                .chain(*sizes)
                .flat_map(|word| word.to_le_bytes()),
        );
        table.extend(*strings);
    }
    table
}

const FIRST: (&[u8], &[u32]) = (b"%s %d %v3hlf\0lit\0", &[8, 1, 16]);
const SECOND: (&[u8], &[u32]) = (b"%lu %f\0", &[8, 8]);

fn mesa_records([first, second]: [u32; 2]) -> Vec<u8> {
    let [one, two, three] = [1f32, 2.0, 3.0].map(f32::to_bits);
    log(&[first, 13, 0, 0xfb, one, two, three, 0, second, 0, 1, 0, 0x3ff8_0000])
}

#[test]
fn a_mesa_buffer_decodes_by_index_and_by_hash() {
    let formats = Registry::from_bytes(&mesa_table(&[FIRST, SECOND])).unwrap();
    for ids in [[1, 2], [FIRST, SECOND].map(|format| xxh32(&mesa_table(&[format]), 0))] {
        let bytes = mesa_records(ids);
        assert_eq!(
            texts(&decode(&bytes, &formats).unwrap()),
            ["lit -5 1.000000,2.000000,3.000000", "4294967296 1.500000"]
        );
    }
}

#[test]
fn an_overflowed_mesa_buffer_reports_drops_and_its_abort_flag() {
    let formats = Registry::from_bytes(&mesa_table(&[FIRST, SECOND])).unwrap();
    let mut bytes = mesa_records([1, 2]);
    bytes.splice(..8, [500u32, 1].into_iter().flat_map(u32::to_le_bytes));
    bytes.extend([0; 8]);
    let log = decode(&bytes, &formats).unwrap();
    let dropped = log.dropped().unwrap();
    assert_eq!(
        (log.messages().len(), log.aborted(), dropped.count, dropped.needed_capacity),
        (2, true, None, 500)
    );
}

fn hashed(format: &str) -> Registry {
    let mut shader = Shader::compute([1; 3]);
    let print = |b: &mut vkprintf::ir::Builder| {
        let values = [b.string("lit")?, b.constant(7u32)];
        b.printf_fmt(format, &values).map(drop)
    };
    shader.edit(Cursor::End, print).unwrap();
    let mut options = Options::default();
    options.hash_formats = true;
    instrument(&shader.to_words(), &options).unwrap().formats
}

#[test]
fn our_hash_and_table_are_mesas() {
    let (formats, table) = (hashed("%s %u"), mesa_table(&[(b"%s %u\0lit\0", &[8, 4])]));
    assert_eq!(formats.formats().collect::<Vec<_>>(), [(xxh32(&table, 0), &b"%s %u"[..])]);
    assert_eq!(formats.to_mesa_table(), table);
}

#[test]
fn hashed_registries_merge_and_survive_their_file() {
    let mut formats = hashed("%s %u");
    formats.merge(&hashed("%s: %x")).unwrap();
    formats.merge(&hashed("%s %u")).unwrap();
    let with_bom_and_crlf = format!("\u{feff}{}", formats.to_json().replace('\n', "\r\n"));
    let reread = Registry::from_bytes(with_bom_and_crlf.as_bytes()).unwrap();
    assert_eq!(reread.formats().map(|(_, text)| text).collect::<Vec<_>>(), [&b"%s %u"[..], b"%s: %x"]);
}

#[test]
fn one_id_for_two_formats_is_an_error_naming_both() {
    let error = registry(&[("left", &[])]).merge(&registry(&[("right", &[])])).unwrap_err().to_string();
    assert!(error.contains("\"left\"") && error.contains("\"right\""), "{error}");

    let mut seen = std::collections::HashMap::new();
    let mut texts = (0..).map(|n| format!("collide {n}\0"));
    let (a, b) = texts
        .find_map(|text| {
            Some((seen.insert(xxh32(&mesa_table(&[(text.as_bytes(), &[])]), 0), text.clone())?, text))
        })
        .unwrap();
    let error = Registry::from_bytes(&mesa_table(&[(a.as_bytes(), &[]), (b.as_bytes(), &[])]))
        .unwrap_err()
        .to_string();
    assert!([a, b].iter().all(|text| error.contains(text.trim_end_matches('\0'))), "{error}");
}

#[test]
fn a_merge_keeps_how_the_shader_finds_its_log() {
    let buffer_of = |formats: &Registry| {
        serde_json::from_str::<serde_json::Value>(&formats.to_json()).unwrap()["buffer"].clone()
    };
    let (mut first, mut bare) = (hashed("%s %u"), registry(&[("bare", &[])]));
    let own = buffer_of(&first);
    assert_eq!(own["size_id"], 2002);
    first.merge(&hashed("%s: %x")).unwrap();
    bare.merge(&first).unwrap();
    assert_eq!([buffer_of(&first), buffer_of(&bare)], [own.clone(), own]);
}
