//! Data as NumPy, pandas and R save it, and as `--dump` writes it.

use std::io::Write;

use crate::support::{Folder, Ran};

pub fn npy(descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let descr = if descr.starts_with('[') { descr.to_owned() } else { format!("'{descr}'") };
    let header = format!(
        "{{'descr': {descr}, 'fortran_order': {}, 'shape': {shape}, }}\n",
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

fn bodies() -> Folder {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "struct Body { float x, y, mass; }; struct Ship { vec2 pos, vel; int id; };
        layout(binding = 0) buffer P { Body p[]; }; layout(binding = 1) buffer V { vec3 v[]; };
        layout(binding = 2) buffer F { float f[]; }; layout(binding = 3) buffer S { Ship s[]; };
        layout(binding = 4, r32f) uniform image2D picture;
        void main() { for (int i = 0; i < f.length(); i++) f[i] += 0.0; imageStore(picture, ivec2(0), vec4(1)); }",
    );
    folder
}

fn load(folder: &Folder, name: &str, file: &str, bytes: impl AsRef<[u8]>) -> Ran {
    folder.write(file, bytes).vkprintf(&format!("run a.comp --set {name}=@{file} --dump {name}"))
}

fn floats(values: impl IntoIterator<Item = u16>) -> Vec<u8> {
    values.into_iter().flat_map(|value| f32::from(value).to_le_bytes()).collect()
}

const TWO_BODIES: &str = "p = [{\"x\":1.0,\"y\":2.0,\"mass\":3.0},{\"x\":4.0,\"y\":5.0,\"mass\":6.0}]\n";

#[test]
fn columns_are_matched_by_name() {
    let folder = bodies();
    for (file, text) in [
        ("p.csv", "Mass (kg),X,y\n3,1,2\n6,4,5\n"),
        ("p.csv", "\"\",\"mass\",\"x\",\"y\"\n\"1\",3,1,2\n\"2\",6,4,5\n"),
        ("p.csv", "id,name,y,x,mass\n7,Sun,2,1,3\n8,Moon,5,4,6\n"),
        ("p.csv", "name,y,x,mass\nBody 1,2,1,3.0\nBody 2,5,4,6\n"),
        ("p.csv", "Bodies\nfull name,y,x,mass\nBody 1,2,1,3\n\"Body, no. 2\",5,4,6\n"),
        ("p.csv", "y;x;mass (kg, dry)\nSun;2;1;3,0\nMoon;5;4;6,0\n"),
        ("p.txt", "name y\tx mass\nSun 2\t1 3\nMoon 5\t4 6\n"),
        ("p.txt", "Three bodies\nname\ty\tx\tmass\nBody 1\t2\t1\t3\nBody 2\t5\t4\t6\n"),
        ("p.tsv", "date\ty\tx\tmass\nJan 1, 2024\t2\t1\t3\nJan 2, 2024\t5\t4\t6\n"),
        ("p.txt", "name y x mass(kg)\nSun 2 1 3.0\nMoon 5 4 6.0\n"),
        ("p.tsv", "y\tx\tmass\tplace\nr1\t2\t1\t3\tParis, France\nr2\t5\t4\t6\tMain St, 12\n"),
        ("p.csv", "# mass,x,y\n3,1,2\n6,4,5\n"),
        ("p.csv", "# by the solver\n# mass, x, y\n# units: SI\n3,1,2\n6,4,5\n"),
        ("p.csv", "mass[kg],x[m],y[m]\n3,1,2\n6,4,5\n"),
        ("p.txt", "mass (kg) x (m) y (m)\n3 1 2\n6 4 5\n"),
        ("p.txt", " mass x y\n0 3 1 2\n1 6 4 5\n"),
        ("p.csv", "\"V1\",\"V2\",\"V3\"\n1,2,3\n4,5,6\n"),
        ("p.txt", "mass x y\n1 3 1 2\n2 6 4 5\n"),
        (
            "p.json",
            r#"[{"name": "Sun", "Mass": 3, "x": 1, "y": 2}, {"name": null, "mass": 6, "x": 4, "y": 5}]"#,
        ),
    ] {
        let ran = load(&folder, "p", file, text);
        assert_eq!((ran.stdout.as_str(), ran.stderr.as_str()), (TWO_BODIES, ""), "{text}");
    }
    let ship = "s = [{\"pos\":[1.0,2.0],\"vel\":[3.0,4.0],\"id\":5}]\n";
    for header in [
        "id,vel_y,vel_x,pos.y,pos.x",
        "ID,vel[1],vel[0],Pos Y,Pos X",
        "id,vel.2,vel.1,pos.2,pos.1",
        "id,vy,vx,py,px",
    ] {
        assert_eq!(load(&folder, "s", "s.csv", format!("{header}\n5,4,3,2,1\n")).ok(), ship, "{header}");
    }
    assert_eq!(load(&folder, "v", "v.csv", "z,y,x\n3,2,1\n").ok(), "v = [[1.0,2.0,3.0]]\n");
    assert_eq!(load(&folder, "v", "v.csv", "qz,qx,qy\n3,1,2\n").ok(), "v = [[1.0,2.0,3.0]]\n");
    assert_eq!(load(&folder, "v", "v.csv", "a,b,c\n1,2,3\n").ok(), "v = [[1.0,2.0,3.0]]\n");
    assert_eq!(load(&folder, "f", "f.csv", "t,f\n0,1\n1,2\n").ok(), "f = [1.0,2.0]\n");
    assert_eq!(load(&folder, "f", "f.csv", "name,value\nSun,1\nMoon,2\n").ok(), "f = [1.0,2.0]\n");
    assert_eq!(load(&folder, "f", "f.txt", "name\tvalue\nBody 1\t5\nBody 2\t6\n").stdout, "f = [5.0,6.0]\n");
    assert_eq!(load(&folder, "f", "f.csv", "name,f\nPlayer 1,25\nPlayer 2,30\n").ok(), "f = [25.0,30.0]\n");
}

#[test]
fn text_beside_the_values_is_not_taken_for_a_gap_or_a_total() {
    let folder = bodies();
    for text in [
        "Time,Counts\n10:00:01,1\n10:00:02,2\n",
        "name,f,filter\na,1,all\nb,2,all\n",
        "kind,f\nAll,1\nAll,2\n",
        "f,kind\n1,Some\n2,All\n",
        "mpg\nDatsun 710,1.0\nValiant,2.0\n",
        "\"mass\"\n\"Apollo 11 \",1\n\"Disk \"\"A\"\" 1\",2\n",
    ] {
        assert_eq!(load(&folder, "f", "f.csv", text).ok(), "f = [1.0,2.0]\n", "{text}");
    }
}

#[test]
fn columns_that_would_shift_the_elements_are_refused() {
    let folder = bodies();
    for (name, file, text, saying) in [
        ("p", "p.csv", "x,y\n1,2\n3,4\n5,6\n", "no column is named for `mass`"),
        ("p", "p.txt", "x y\n1 2\n3 4\n5 6\n", "no column is named for `mass`"),
        ("p", "p.csv", "m,x,y\n3,1,2\n", "no column is named for `mass`"),
        ("p", "p.csv", "x,y,mass\n1,2,heavy\n4,5,light\n", "line 2, column 3 is `heavy`"),
        ("f", "f.csv", "name,f\na,1\nb,2\nAll,3\n", "line 4 is labelled `All`"),
        ("p", "p.csv", "x,y,weight\n1,2,3\n", "as in `:x,y,weight`"),
        ("p", "p.csv", "Masse,X-Pos,Y-Pos\n3,1,2\n", "no column is named for `x`"),
        ("p", "p.csv", "mass,x,y\nkg,m,m\n3,1,2\n", "line 2, column 1 is `kg`"),
        ("p", "p.csv", "# mass x z\n3,1,2\n", "names some of the values"),
        ("p", "p.txt", "1 2 3 4\n5 6\n", "line 2 has 2 cells"),
        ("v", "v.json", "[[1,2],[3,4],[5,6]]", "is given fewer"),
        ("v", "v.json", "[[1,2,3],[4,5],[6,7,8]]", "`v[1]` has 3 values, and is given fewer"),
        ("f", "f.json", r#"[{"f": 1}, {"f": 2}]"#, "`f[0]` is one number, and is given an object"),
        ("p", "p.json", r#"[{"x": 1, "X": 2}]"#, "`p[0].x` is given twice"),
        ("p", "p.json", r#"[{"Mass (kg)": "1,5", "x": 2}]"#, "`p[0].mass` is given"),
        ("f", "f.csv", "name,2020,2021\na,1,2\n", "line 1, column 1 is `name`"),
        ("f", "f.csv", ",f\n2024-01-01,\n2024-01-02,5\n", "line 2, column 2 is empty"),
        ("f", "f.csv", ",f\n0,1\n1,2\nTotal,3\n", "line 4 is labelled `Total`"),
        ("f", "f.csv", "name,f\nSun,\n51 Peg,1.5\nMars,2.5\n", "line 2, column 2 is empty"),
        ("f", "f.csv", ",name,f\n0,a,1\n1,b,2\n2,All,3\n", "line 4 is labelled `All`"),
        ("f", "f.csv", "name,f\nSun,\nMoon,5\nMars,6\n", "line 2, column 2 is empty"),
        ("f", "f.txt", "name\tf\nBody 1\t\nBody 2\t5\n", "line 2, column 2 is empty"),
        ("f", "f.csv", "name,f,city\nAda,,Paris\nEve,5,Rome\n", "line 2, column 2 is empty"),
        ("p", "p.csv", "x,y,mass\n1,2,3\n4,5\n6,7,8,9\n", "line 3 has 2 cells"),
        ("v", "v.csv", ",0,1,2,3\n0,1,2,3,4\n1,5,6,7,8\n2,9,1,2,3\n", "a row has 4 values"),
        ("v", "v.csv", "V1,V2,V3,V4\n1,2,3,4\n5,6,7,8\n9,1,2,3\n", "a row has 4 values"),
        ("v", "v.csv", "a,c,d,e\n1,2,3,4\n5,6,7,8\n9,1,2,3\n", "no column is named for `v`"),
    ] {
        load(&folder, name, file, text).fails(2, saying);
    }
    load(&folder, "p", "p.csv", "x,y,mass,mass\n1,2,3,4\n").fails(2, "two columns are named for `mass`");
    load(&folder, "v", "v.npy", npy("<f4", false, "(3, 4)", &floats(0..12)))
        .fails(2, "(3, 4), and `v` the shape (N, 3)");
    load(&folder, "v", "v.npy", npy("<f4", false, "(3, 6)", &floats(0..18))).fails(2, "(3, 6)");
    for shape in ["(6,)", "(6, 1)", "(1, 2, 3)"] {
        assert_eq!(load(&folder, "p", "p.npy", npy("<f4", false, shape, &floats(1..7))).ok(), TWO_BODIES);
    }
}

#[test]
fn records_archives_and_pythons_json_are_read() {
    let folder = bodies();
    let fields = "[('mass', '>i2'), ('', '|V2'), ('name', '|S4'), ('y', '<f4'), ('x', '<f4')]";
    let record = |x, y, mass| [&[0, mass, 0, 0][..], b"name", &floats([y, x])].concat();
    let records = npy(fields, false, "(2,)", &[record(1, 2, 3), record(4, 5, 6)].concat());
    assert_eq!(load(&folder, "p", "p.npy", &records).ok(), TWO_BODIES);
    let ship = npy(
        "[('vel', '<f4', (2,)), ('id', '<f4'), ('pos', '<f4', (2,))]",
        false,
        "(1,)",
        &floats([3, 4, 5, 1, 2]),
    );
    assert_eq!(
        load(&folder, "s", "s.npy", ship).ok(),
        "s = [{\"pos\":[1.0,2.0],\"vel\":[3.0,4.0],\"id\":5}]\n"
    );

    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in [("other.npy", npy("<f4", false, "(1,)", &floats([9]))), ("p.npy", records)] {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&bytes).unwrap();
    }
    assert_eq!(load(&folder, "p", "all.npz", archive.finish().unwrap().into_inner()).ok(), TWO_BODIES);
    assert_eq!(folder.vkprintf("run a.comp --set f=@all.npz:other --dump f").ok(), "f = [9.0]\n");
    folder.refuses("run a.comp --set f=@all.npz", 2, "with one of: other, p");
    folder.refuses("run a.comp --set f=@all.npz:othr", 2, "did you mean `other`?");

    assert_eq!(load(&folder, "f", "f.json", "[NaN, -Infinity, 1]").ok(), "f = [\"nan\",\"-inf\",1.0]\n");
    load(&folder, "f", "f.json", "[1, null]").fails(2, "`f[1]` is given null");
}

#[test]
fn no_tolerance_lets_nan_pass_for_a_number() {
    let folder = Folder::new();
    folder.shader("a.comp", "layout(binding = 0) buffer B { float x; };\nvoid main() { x += 0.0; }");
    let run = |values: &str| folder.vkprintf(&format!("run a.comp --tolerance inf {values}"));
    run("--set x=nan --expect x=1").fails(1, "x is nan, expected 1.0");
    run("--set x=1 --expect x=nan").fails(1, "x is 1.0, expected nan");
    run("--set x=nan --expect x=nan").ok();
    run("--set x=1e30 --expect x=1").ok();
}

#[test]
fn what_is_expected_sizes_an_output_that_nothing_else_does() {
    let folder = bodies();
    folder.write("long.npy", npy("<f4", false, "(2000,)", &[0; 8000]));
    folder.vkprintf("run a.comp --expect f=@long.npy --expect f=0,0 --dump f=f.bin").ok();
    assert_eq!(folder.read("f.bin").len(), 8000);
    folder
        .vkprintf("run a.comp --expect f=@long.npy --len f=1024")
        .fails(1, "has 1024 elements, expected 2000");
    assert_eq!(
        folder.vkprintf("run a.comp --expect picture=[[1,0,0],[0,0,0]] --dump picture").ok(),
        "picture = [[1.0,0.0,0.0],[0.0,0.0,0.0]]\n"
    );
}

#[test]
fn a_dump_keeps_the_shape_of_the_array_that_filled_it() {
    let folder = bodies();
    folder
        .write("in.npy", npy("<f4", false, "(2, 1, 3)", &floats(1..7)))
        .write("in.csv", "1,2\n3,4\n5,6.0\n");
    for (name, input, shape) in
        [("f", "in.npy", &[2, 1, 3][..]), ("v", "in.npy", &[2, 1, 3]), ("f", "in.csv", &[3, 2])]
    {
        folder
            .vkprintf(&format!(
                "run a.comp --set {name}=@{input} --dump {name}=out.npy --dump {name}=out.csv"
            ))
            .ok();
        assert_eq!(npyz::NpyFile::new(&folder.read("out.npy")[..]).unwrap().shape(), shape);
    }
    assert_eq!(folder.read("out.csv"), b"1.0,2.0\n3.0,4.0\n5.0,6.0\n");
}

#[test]
fn a_title_or_a_comment_that_happens_to_hold_a_name_is_no_header() {
    let folder = bodies();
    for (name, text, value) in [
        ("f", "# an input for f\n1 2 3\n", "[1.0,2.0,3.0]"),
        ("f", "# values for f\n1 2\n3 4\n", "[1.0,2.0,3.0,4.0]"),
        ("v", "# 3 2 1\n4 5 6\n", "[[4.0,5.0,6.0]]"),
    ] {
        let ran = load(&folder, name, "data.txt", text);
        assert_eq!((ran.stdout, ran.stderr.as_str()), (format!("{name} = {value}\n"), ""));
    }
}

#[test]
fn columns_are_chosen_wherever_a_file_is_taken() {
    let folder = bodies();
    folder.write("t.csv", "face,a,b,c\n7,0,1,2\n8,2,1,3\n");
    folder.vkprintf("run a.comp --set f=1,0,1,2 --expect f=@t.csv:b,a").ok();
    folder.shader(
        "each.comp",
        "layout(push_constant) uniform P { int k; }; void main() { debugPrintfEXT(\"%d\", k); }",
    );
    assert_eq!(folder.vkprintf("run each.comp --each k=@t.csv:face").ok(), "7\n8\n");
    assert_eq!(folder.vkprintf("run each.comp --each k=@t.csv:3,0").ok(), "2\n7\n3\n8\n");
    folder.refuses("run each.comp --each k=@t.csv", 2, "no column is named for `k`");

    folder.shader("a.vert", "void main() { gl_Position = vec4(0); debugPrintfEXT(\"%d\", gl_VertexIndex); }");
    folder.write("ijk.csv", "i,j,k\n0,1,2\n2,1,3\n").write("quads.csv", "0,1,2,3\n4,5,6,7\n8,9,10,11\n");
    for indices in ["t.csv:a,b,c", "ijk.csv"] {
        assert_eq!(folder.vkprintf(&format!("run a.vert --indices @{indices}")).ok(), "0\n1\n2\n3\n");
    }
    folder.refuses("run a.vert --indices @t.csv", 2, "add the columns to the file's name");
    folder.refuses("run a.vert --indices @quads.csv", 2, "a row has 4 values");
    folder.write("f.json", "[1]").refuses("run a.comp --set f=@f.json:a", 2, "has no columns");
    folder.refuses("run a.comp --set f=@t.csv:a --dump f=t.csv", 2, "would overwrite");
}

#[test]
fn the_fields_of_records_are_chosen_as_columns_are() {
    let folder = bodies();
    let fields = "[('name', '|S4'), ('time', '<f4'), ('place', '<f4', (2,))]";
    let records = [&b"Sun "[..], &floats([1, 2, 3]), b"Moon", &floats([4, 5, 6])].concat();
    folder.write("r.npy", npy(fields, false, "(2,)", &records));
    folder.write("m.npy", npy("<f4", false, "(2, 3)", &floats(1..7)));
    folder.write("n.npy", npy("[('a', '<f4'), ('b', '<f4')]", false, "(2,)", &floats(1..5)));
    for (value, wanted) in [
        ("r.npy:time", "1.0,4.0"),
        ("r.npy:place,1", "2.0,3.0,1.0,5.0,6.0,4.0"),
        ("m.npy:2,0", "3.0,1.0,6.0,4.0"),
        ("n.npy:*", "1.0,2.0,3.0,4.0"),
    ] {
        assert_eq!(
            folder.vkprintf(&format!("run a.comp --set f=@{value} --dump f")).ok(),
            format!("f = [{wanted}]\n")
        );
    }
    folder.refuses("run a.comp --set f=@n.npy", 2, "as in `:b`");
    folder.refuses("run a.comp --set f=@r.npy:name", 2, "the field `name` holds no numbers");
}

#[test]
fn a_raw_array_is_its_bytes_whatever_their_type() {
    let folder = Folder::new();
    folder.shader("a.comp", "layout(binding = 0) buffer B { uint w[]; }; void main() { w[0] += 0u; }");
    let bytes = [1, 0, 0, 0, 0, 1, 0, 0];
    for (descr, shape) in [("|u1", "(2, 4)"), ("|V4", "(2,)"), ("[('d', '<f2'), ('q', '|i1', (6,))]", "(1,)")]
    {
        folder.write("a.npy", npy(descr, false, shape, &bytes));
        assert_eq!(
            folder.vkprintf("run a.comp --set w=@a.npy:raw --expect w=@a.npy:raw --dump w").ok(),
            "w = [1,256]\n"
        );
    }
    folder.write("a.npy", npy("|u1", false, "(7,)", &bytes[..7]));
    folder.refuses("run a.comp --set w=@a.npy:raw", 2, "7 bytes do not make whole elements");
}

#[test]
fn json_expects_only_the_members_that_it_names() {
    let folder = bodies();
    let expect = |json: &str| folder.vkprintf(&format!("run a.comp --set p=1,2,3,4,5,6 --expect 'p={json}'"));
    expect(r#"[{"mass": 3}, {"y": 5, "x": 4}]"#).ok();
    expect(r#"[{"mass": 3}, {"y": 7, "x": 4}]"#)
        .fails(1, "differs in 1 of 3 values\n  p[1].y is 5.0, expected 7.0");
    expect("[{}, {}]").fails(2, "no value of `p` would be compared");
}

#[test]
fn an_element_of_thousands_of_scalars_is_matched_by_name_too() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "struct Sample { float pixel[5000]; float label; }; layout(binding = 0) buffer B { Sample s[]; };
        void main() { debugPrintfEXT(\"%g %g\", s[0].label, s[0].pixel[4999]); }",
    );
    let (names, values): (String, String) =
        (0..5000).map(|n| (format!(",pixel{n}"), format!(",{n}.5"))).unzip();
    folder.write("a.csv", format!("label{names}\n7{values}\n"));
    assert_eq!(folder.vkprintf("run a.comp --set s=@a.csv").ok(), "7 4999.5\n");
    folder.write("a.csv", format!("label,shade,depth\n{}", "7,0.5,1\n".repeat(1667)));
    folder.refuses("run a.comp --set s=@a.csv", 2, "no column is named for `pixel`");
}
