//! `seed --world`, against a server on loopback.

use axum::{Router, http::StatusCode, routing::get};
use tokio::{io::AsyncWriteExt, net::TcpListener};

use super::{assert_says, named, spots};
use crate::support::World;

on_both_stores!(the_world_is_downloaded_with_its_credit_and_can_be_seeded_again);

const SKATEPARKS: &str =
    "sk8tag,name,lat,lon\nsk8a,skatepark,43.615,-116.2\nsk8b,Zorb Yard,59.91,10.75\n";
const SKI_AREAS: &str = "name,country,region,locality,status,has_downhill,id,lat,lng\n\
    Zorb Peak,Norway,Innlandet,Trysil,operating,yes,a,61.3,12.2\n\
    Zorb Ruin,Norway,,,abandoned,yes,b,61.4,12.2\n\
    Zorb Trails,Norway,,,operating,no,c,61.5,12.2\n";

/// Serves each file under its path until the test ends, and returns the server's address.
pub async fn serve_files(files: Vec<(&'static str, String)>) -> String {
    let mut router = Router::new().route("/busy", get(StatusCode::TOO_MANY_REQUESTS));
    for (path, content) in files {
        router = router.route(path, get(content));
    }
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, router).await });
    address
}

async fn the_world_is_downloaded_with_its_credit_and_can_be_seeded_again(world: &World) {
    let parks = serve_files(vec![("/parks.csv", SKATEPARKS.into())]).await + "/parks.csv";
    let ski_areas = world.folder.path().join("ski.csv");
    std::fs::write(&ski_areas, SKI_AREAS).unwrap();
    let seed =
        ["seed", "--world", "--skateparks", &parks, "--ski-areas", ski_areas.to_str().unwrap()];

    assert_says(&world.run_ok(&[&seed[..], &["--dry-run"]].concat()).await, &["3 spots added"]);
    assert_eq!(spots(world).await, [""; 0]);
    assert_says(&world.run_ok(&seed).await, &["2 spots added", "1 spot added", "\"abandoned\": 1"]);
    named(world, "spots", "Burnside Skatepark").await;
    let (_, park) = named(world, "spots", "skatepark").await;
    assert_eq!(park.get_str("city").unwrap(), "Boise");
    let (_, yard) = named(world, "spots", "Zorb Yard").await;
    assert_eq!(yard.get_str("category").unwrap(), "park");
    let credit = yard.get_document("mcpImport").unwrap().get_str("credit").unwrap();
    assert_says(credit, &["sk8tags.com", "OpenStreetMap", "ODbL", "GeoNames"]);
    let zorbs: Vec<_> =
        spots(world).await.into_iter().filter(|spot| spot.starts_with("Zorb")).collect();
    assert_eq!(zorbs, ["Zorb Peak 61.3 12.2", "Zorb Yard 59.91 10.75"]);

    let before = world.documents("spots").await;
    world.run_ok(&seed).await;
    assert_eq!(world.documents("spots").await, before);
}

#[tokio::test]
async fn a_download_that_fails_or_breaks_off_writes_nothing() {
    let files = vec![("/parks.csv", SKATEPARKS.into()), ("/portal", "<html>Sign in".into())];
    let server = serve_files(files).await;
    let breaking = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let broken = format!("http://{}/ski.csv", breaking.local_addr().unwrap());
    tokio::spawn(async move {
        let (mut stream, _) = breaking.accept().await.unwrap();
        stream.readable().await.unwrap();
        let reply = format!("HTTP/1.1 200 OK\r\ncontent-length: 9999\r\n\r\n{SKI_AREAS}");
        stream.write_all(reply.as_bytes()).await.unwrap();
    });

    let world = World::untouched();
    let parks = format!("{server}/parks.csv");
    for (ski_areas, cause) in [
        (format!("{server}/busy"), "429"),
        (format!("{server}/portal"), "an HTML page"),
        (broken, "cannot download"),
    ] {
        let seed = ["seed", "--world", "--skateparks", &parks, "--ski-areas", &ski_areas];
        assert_says(&world.run(&seed, &[]).await.stderr, &["the ski areas", "--ski-areas", cause]);
        assert!(!world.file_path().exists());
    }
}
