//! Fits a CSV file with the defaults of `rbm train`, loads the model, and transforms raw rows.

#![allow(clippy::print_stdout)]

use burn_rbm_workflow::{Data, Fitted, ImputeSettings, Settings, train};

/// Words, numbers and a gap.
const PETS: &str = "kind,weight,purrs
cat,4.1,yes
dog,21.5,no
cat,3.6,yes
dog,,no
cat,5.0,yes
dog,30.2,no
cat,4.4,yes
dog,25.8,no
";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let csv = folder.path().join("pets.csv");
    let model = folder.path().join("model.safetensors");
    std::fs::write(&csv, PETS)?;

    let pets = Data::from(csv.as_path());
    let run = train(Settings::new(pets))?;
    run.fitted().save(&model)?;

    let fitted = Fitted::load(&model)?;
    let rows = [["cat", "3.9", "yes"], ["dog", "", "no"]];
    let new = Data::table(["kind", "weight", "purrs"], rows);
    let features = fitted.transform(&new)?;
    println!("features: {:?}", features.dims());

    let filled = fitted.impute(&new, &ImputeSettings::default())?.values();
    for (row, values) in filled.rows().enumerate() {
        let kind = filled.level(row, 0).unwrap_or_default();
        println!("a {kind} of {:.1} kg", values[1]);
    }
    Ok(())
}
