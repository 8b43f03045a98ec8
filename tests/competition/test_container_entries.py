"""Container entries in the pull-request flow, on a real engine that pulls from a loopback registry."""

import hashlib
import io
import json
import tarfile

import pytest
from docker.errors import ImageNotFound

import ionoscore

MANIFEST = "application/vnd.oci.image.manifest.v1+json"


@pytest.fixture
def registry(project, serve):
    server = serve("http")  # Docker allows plain HTTP on loopback.
    server.routes["/v2/"] = b"{}"
    project.set_rules(registries=[server.host])
    return server


@pytest.fixture
def upload(engine, build_entry, registry):
    """Build an entry, move it from the engine to the registry, and give its name by digest."""

    def host(kind, media_type, content):
        digest = f"sha256:{hashlib.sha256(content).hexdigest()}"
        registry.routes[f"/v2/entry/{kind}/{digest}"] = (200, {"Content-Type": media_type}, content)
        return {"mediaType": media_type, "digest": digest, "size": len(content)}

    def move(source):
        image = engine.images.get(build_entry(source, more=f"LABEL registry={registry.host}"))
        with tarfile.open(fileobj=io.BytesIO(b"".join(image.save()))) as archive:
            [saved] = json.load(archive.extractfile("manifest.json"))
            config, *layers = (archive.extractfile(name).read() for name in [saved["Config"], *saved["Layers"]])
        image.remove(noprune=True)
        manifest = {
            "schemaVersion": 2,
            "mediaType": MANIFEST,
            "config": host("blobs", "application/vnd.oci.image.config.v1+json", config),
            "layers": [host("blobs", "application/vnd.oci.image.layer.v1.tar", layer) for layer in layers],
        }
        return f"{registry.host}/entry@{host('manifests', MANIFEST, json.dumps(manifest).encode())['digest']}"

    return move


def test_image_is_pulled_and_replayed_and_its_own_forecasts_are_scored(project, forecasts, upload, engine):
    image = upload("import ionoscore; ionoscore.serve(lambda window: window.tec + 5)")
    head = project.push(project.fork(forecasts["plain"], "--image", image))
    project.check(head, "passed")
    row = project.rebuild(project.merge(head))["plain"]
    expected = ionoscore.evaluate(forecasts["high"]).sets["test"].overall.rmse.mean
    assert (row["provenance"], row["rmse"]) == ("container", f"{expected:.4f}")
    with pytest.raises(ImageNotFound):
        engine.images.get(image)


def test_crashing_image_is_invalid_and_its_log_is_shown(project, forecasts, upload):
    head = project.push(project.fork(forecasts["plain"], "--image", upload("raise SystemExit('no weights')")))
    assert "no weights" in project.check(head, "invalid")["details"]


def test_large_image_waits_for_a_maintainer(project, forecasts, upload, registry, cli):
    image = upload("import ionoscore; ionoscore.serve(lambda window: window.tec)")
    head = project.push(project.fork(forecasts["plain"], "--image", image, "--large"))
    project.check(head, "needs_replay")
    assert project.rebuild(project.merge(head)) == {} and registry.seen == []
    cli("maintain", "score", "submissions/plain-trial", "--memory", "1g", "--output", "records")
    cli("maintain", "publish", "records")
    assert project.rows()["plain"]["provenance"] == "container"


def test_missing_image_is_a_failed_download_and_an_unlisted_registry_is_invalid(project, forecasts, registry, engine):
    head = project.push(project.fork(forecasts["plain"], "--image", f"{registry.host}/entry@sha256:{'a' * 64}"))
    assert "could not pull" in project.check(head, "unavailable")["details"]
    project.set_rules(registries=[])
    registry.seen.clear()
    assert "listed registry" in project.check(head, "invalid")["details"]
    assert registry.seen == []
