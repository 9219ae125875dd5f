//! The blocks that start from files and raw rows.

use std::path::Path;

use burn_rbm_tests::{Sandbox, in_repository};

#[test]
fn a_csv_file_gives_the_programs_features() {
    let sandbox = Sandbox::empty();
    let csv = in_repository("examples/tables/birds.csv");
    let path = sandbox.path("model.safetensors");
    fitting(csv.to_str().unwrap(), path.clone()).unwrap();
    let features = using(path).unwrap();

    sandbox.write("birds.csv", std::fs::read(csv).unwrap());
    sandbox.write(
        "new.csv",
        "wing,beak,mass,habitat,migrates\n112,15.8,,shore,yes\n",
    );
    sandbox
        .rbm("train birds.csv --id-column ring --label-column species --hidden 16 --no-probe --out run")
        .succeeded();
    sandbox
        .rbm("transform run new.csv --out features.csv")
        .succeeded();
    let written = sandbox.text("features.csv");
    let cells = written.lines().nth(1).unwrap().split(',');
    let expected = Vec::from_iter(cells.map(|cell| cell.parse::<f32>().unwrap()));
    assert_eq!(features, expected);
}

#[rustfmt::skip]
fn fitting(csv: &str, path: impl AsRef<Path>) -> burn_rbm_workflow::Result<()> {
    use burn_rbm_workflow::{Data, Settings, TableSettings, train};

    let birds: Data = csv.parse()?;
    let table = TableSettings::default().with_id_column("ring").with_label_column("species");
    let run = train(Settings::new(birds).with_table(table).with_hidden(16))?;
    run.fitted().save(&path)?;

    Ok(())
}

#[rustfmt::skip]
fn using(path: impl AsRef<Path>) -> burn_rbm_workflow::Result<Vec<f32>> {
    use burn_rbm_workflow::{Data, Fitted};

    let fitted = Fitted::load(&path)?;
    let names = ["wing", "beak", "mass", "habitat", "migrates"];
    let rows = Data::table(names, [["112", "15.8", "", "shore", "yes"]]);
    let features: Vec<f32> = fitted.transform(rows)?.into_vec();

    Ok(features)
}
