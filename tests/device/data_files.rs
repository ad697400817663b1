//! Data as NumPy saves it, and as `--dump` writes it.

use crate::support::Folder;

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
