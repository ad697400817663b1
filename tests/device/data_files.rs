//! Data as people save it, and as `--dump` writes it.

use vkprintf::run::Data;

use crate::support::Folder;

fn text(contents: &str) -> vkprintf::Result<Data> {
    Data::from_bytes("csv", contents.into())
}

#[test]
fn text_reads_the_same_however_it_is_saved() {
    let clean = text("1.5,-2,3000\n4,5.25,6\n").unwrap();
    for saved in [
        "x,y,z\n1.5,-2,3000\n4,5.25,6",
        "Run 3 of the sweep\n\nx, y, z\n1.5, -2, 3000\n4, 5.25, 6\n,,\n",
        "\u{feff}1.5,-2,3000\r\n\r\n4,5.25,6\r\n",
        "sep=;\n1,5;-2;3000\n4;5,25;6;\n",
        "1,5;\u{2212}2;3.000\n4;5,25;6\n",
        "1,5;-2;3\u{a0}000\n4;5,25;6\n",
        "1.5\t-2\t3000\n4\t5.25\t6\n",
        "1,5\t-2\t3000\n4\t5,25\t6\n",
        "# from numpy\n  1.5   -2 3000\n    4 5.25    6\n",
        "\"1.5\",\"-2\",\"3,000\"\n\"4\",\"5.25\",\"6\"\n",
        "\"x at 1\" \"y\" \"z\"\n\"1.5\" \"-2\" 3000\n4 5.25 \"6\"\n",
        "\"1.5 -2 3000\"\n\"4 5.25 6\"\n",
        "\"\"\t\"x\"\t\"y\"\t\"z\"\n0\t1.5\t-2\t3000\n1\t4\t5.25\t6\n",
        ",0,1,2\n0,1.5,-2,3000\n1,4,5.25,6\n",
    ] {
        assert_eq!(text(saved).unwrap_or_else(|error| panic!("{saved:?}: {error}")), clean, "{saved:?}");
    }
}

#[test]
fn doubtful_text_is_refused_with_its_line() {
    for (saved, saying) in [
        ("1,5 2,5\n", "line 1 is ambiguous"),
        ("value\n1,5\n2,25\n", "line 2 is ambiguous"),
        ("1,5\n2\n3,25\n", "line 1 is ambiguous"),
        ("1,234\t2\n", "line 1 is ambiguous"),
        ("1,5;2\n3.25;4\n", "line 1 has a decimal comma"),
        ("1,2,3\n4,,6\n", "line 2, column 2 is empty"),
        ("1\t\"\"\t3\n4\t5\t6\n", "line 1, column 2 is empty"),
        ("\u{fffd}1\n2\n3\n", "line 1, column 1 is"),
        ("1,2x,3\n4,5,6\n", "line 1, column 2 is `2x`"),
        ("1,2,3\ntotal,5,6\n", "line 2, column 1 is `total`"),
        ("x,y\n#N/A,2\n3,4\n", "line 2, column 1 is `#N/A`"),
        ("x,y\nabout 1,2\n3,4\n", "line 2, column 1 is `about 1`"),
        ("x\nN/A\n3\n", "line 2, column 1 is `N/A`"),
        ("x,y,z\n1,2,\n3,4,\n", "line 2, column 3 is empty"),
        ("1,2\n3,\"4\n5,6\n", "line 2 has a quote that is never closed"),
        ("x,y\n", "no row of numbers"),
    ] {
        let error = text(saved).unwrap_err().to_string();
        assert!(error.contains(saying), "{saved:?}: {error}");
    }
}

fn npy(descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!(
        "{{'descr': '{descr}', 'fortran_order': {}, 'shape': {shape}, }}\n",
        if fortran { "True" } else { "False" }
    );
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[test]
fn numpy_files_of_every_plain_type_fill_a_buffer() {
    let folder = Folder::new();
    folder.shader("a.comp", "layout(binding = 0) buffer B { float v[]; };\nvoid main() { v[0] += 0.0; }");
    for (descr, data, values) in [
        ("|b1", &[1u8, 0][..], "1,0"),
        ("|i1", &[0xff, 2], "-1,2"),
        (">u2", &[1, 0, 0, 2], "256,2"),
        ("<f2", &[0, 0x3e, 0, 0xc0], "1.5,-2"),
        (">i4", &[0xff, 0xff, 0xff, 0xfe, 0, 0, 0, 7], "-2,7"),
        ("<u8", &[1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0], "1,4294967296"),
    ] {
        folder
            .write("v.npy", npy(descr, false, "(2,)", data))
            .vkprintf(&format!("run a.comp --set v=@v.npy --expect v={values}"))
            .ok();
    }
    folder.write("v.npy", npy("|u1", true, "(2, 3, 2)", &[0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11]));
    folder.vkprintf("run a.comp --set v=@v.npy --expect v=0,1,2,3,4,5,6,7,8,9,10,11").ok();
    folder
        .write("v.npy", npy("<c8", false, "(1,)", &[0; 8]))
        .vkprintf("run a.comp --set v=@v.npy")
        .fails(2, "not of a plain numeric type");
    folder
        .write("v.npy", npy("<f4", false, "(99999999999,)", &[0; 8]))
        .vkprintf("run a.comp --set v=@v.npy")
        .fails(2, "cut short");
}

#[test]
fn each_kind_of_dump_holds_the_values_and_reads_back() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "layout(binding = 0) buffer B { vec3 v[]; };\nvoid main() { v[1].z = 1.0 / v[0].x; }",
    );
    let kinds = ["bin", "npy", "csv", "txt", "json"];
    folder
        .vkprintf(&format!(
            "run a.comp --set v=0,0.1,3,4,5,6 {}",
            kinds.map(|kind| format!("--dump v=v.{kind}")).join(" ")
        ))
        .ok();
    let values = [0.0, 0.1, 3.0, 4.0, 5.0, f32::INFINITY];
    assert_eq!(folder.read("v.csv"), b"0.0,0.1,3.0\n4.0,5.0,inf\n");
    assert_eq!(folder.read("v.json"), b"[[0.0,0.1,3.0],[4.0,5.0,\"inf\"]]\n");
    assert_eq!(
        folder.read("v.bin"),
        bytemuck::cast_slice::<f32, u8>(&[&values[..3], &[0.0], &values[3..], &[0.0]].concat())
    );
    let npy = folder.read("v.npy");
    let npy = npyz::NpyFile::new(&npy[..]).unwrap();
    assert_eq!((npy.shape().to_vec(), npy.into_vec::<f32>().unwrap()), (vec![2, 3], values.to_vec()));
    for kind in kinds {
        assert_eq!(
            folder.vkprintf(&format!("run a.comp --set v=@v.{kind} --dump v")).ok(),
            "v = [[0.0,0.1,3.0],[4.0,5.0,\"inf\"]]\n"
        );
    }
}
