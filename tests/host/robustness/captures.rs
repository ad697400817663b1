//! Seeded damage to captures. Damage to a manifest's bytes seldom leaves it JSON, so this changes its values.

use fastrand::Rng;
use serde_json::{Value, json};

use super::targets;
use crate::support::{Folder, files_under, project};

/// The pointer to every value.
fn pointers(value: &Value, own: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| pointers(item, format!("{own}/{index}"), all))
        }
        Value::Object(fields) => {
            fields.iter().for_each(|(key, field)| pointers(field, format!("{own}/{key}"), all))
        }
        _ => {}
    }
    all.push(own);
}

pub fn damage(manifest: &mut Value, rng: &mut Rng) {
    let mut all = Vec::new();
    pointers(manifest, String::new(), &mut all);
    let chosen = rng.choice(&all).unwrap();
    // One with the same key is most likely to be accepted in its place.
    let namesakes =
        Vec::from_iter(all.iter().filter(|other| other.rsplit('/').next() == chosen.rsplit('/').next()));
    let namesake = manifest.pointer(rng.choice(namesakes).unwrap()).unwrap().clone();
    let numbers =
        [0, 1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 100, 65_537, 1 << 31, u32::MAX.into(), 1 << 32, u64::MAX];
    match (manifest.pointer_mut(chosen).unwrap(), rng.u8(..4)) {
        (value, 0) => *value = namesake,
        (Value::Array(items), 1) if !items.is_empty() => items.push(rng.choice(&*items).unwrap().clone()),
        (Value::Array(items), 2) => rng.shuffle(items),
        (Value::Array(items), _) => _ = items.pop(),
        (Value::Object(fields), 1) => {
            let (offset, target) = (rng.choice([0, 1, 8, u64::MAX]).unwrap().to_string(), rng.usize(..8));
            fields.insert("references".into(), json!({ offset: target }));
        }
        (Value::Object(fields), _) => {
            let key = rng.choice(Vec::from_iter(fields.keys().cloned())).unwrap_or_default();
            fields.remove(&key);
        }
        (Value::String(text), _) => {
            *text = rng.choice(["", "..", "vertex", "u64", "buffer", "depth", "next"]).unwrap().into()
        }
        (value, _) => *value = json!(rng.choice(numbers)),
    }
}

#[test]
fn damaged_captures() {
    for name in ["v1/steps", "v1/draw", "v1/aborted", "v1/wgsl", "v2/bindings", "v2/samples", "v2/packed"] {
        let (folder, rng) = (Folder::new(), &mut Rng::with_seed(5));
        for file in files_under(&project(&format!("tests/fixtures/captures-{name}"))) {
            folder.write(file.file_name().unwrap().to_str().unwrap(), std::fs::read(&file).unwrap());
        }
        let sound: Value = serde_json::from_slice(&folder.read("capture.json")).unwrap();
        let verdicts = Vec::from_iter((0..400).map(|_| {
            let mut manifest = sound.clone();
            (0..rng.u8(1..4)).for_each(|_| damage(&mut manifest, rng));
            let text = manifest.to_string();
            std::panic::catch_unwind(|| targets::capture(&folder.path(""), text.as_bytes())).expect(&text)
        }));
        assert!(verdicts.contains(&true) && verdicts.contains(&false), "{name}");
    }
}
