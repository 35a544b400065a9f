"""A package registry on loopback, which serves npm, cargo, Go, Maven and pip from one directory."""
import base64
import functools
import hashlib
import http.server
import io
import json
import tarfile
import threading
import zipfile

POM = "<project><modelVersion>4.0.0</modelVersion>{}<packaging>pom</packaging></project>"


def tarball(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def coordinates(name):
    return f"<groupId>test</groupId><artifactId>{name}</artifactId><version>1</version>"


class Registry:
    """Each package that it publishes is at version 1.0.0, and yields its own name."""

    def __init__(self, world):
        self.world, self.directory, self.requests = world, world.mkdir(world.root / "registry"), []
        requests = self.requests

        class Handler(http.server.SimpleHTTPRequestHandler):
            def log_message(self, *_):
                requests.append(self.path)

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=self.directory))
        world.cleanup.enter_context(server)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        world.cleanup.callback(server.shutdown)
        self.url = f"http://127.0.0.1:{server.server_port}"

    def put(self, path, content):
        self.world.write(self.directory / path, content)

    def npm(self, name):
        """Gives the package's entry for a lockfile."""
        content = tarball({"package/package.json": json.dumps({"name": name, "version": "1.0.0"}),
                           "package/index.js": f"module.exports = '{name}';"})
        self.put(f"{name}.tgz", content)
        return {"version": "1.0.0", "resolved": f"{self.url}/{name}.tgz",
                "integrity": "sha512-" + base64.b64encode(hashlib.sha512(content).digest()).decode()}

    def crate(self, name):
        content = tarball({f"{name}-1.0.0/Cargo.toml": f'[package]\nname = "{name}"\nversion = "1.0.0"\n',
                           f"{name}-1.0.0/src/lib.rs": f'pub const NAME: &str = "{name}";'})
        self.put("config.json", json.dumps({"dl": f"{self.url}/crates"}))
        self.put(f"crates/{name}/1.0.0/download", content)
        self.put(f"{name[:2]}/{name[2:4]}/{name}", json.dumps(
            {"name": name, "vers": "1.0.0", "deps": [], "features": {}, "cksum": hashlib.sha256(content).hexdigest()}))

    def go_module(self, name):
        module = f"example.test/{name}"
        self.put(f"{module}/@v/v1.0.0.info", '{"Version": "v1.0.0"}')
        self.put(f"{module}/@v/v1.0.0.mod", f"module {module}\n")
        self.put(f"{module}/@v/v1.0.0.zip", zipped({f"{module}@v1.0.0/go.mod": f"module {module}\n",
                                                    f"{module}@v1.0.0/a.go": f'package {name}\nconst Name = "{name}"'}))

    def pom(self, name):
        self.put(f"test/{name}/1/{name}-1.pom", POM.format(coordinates(name)))

    def wheel(self, name):
        """Gives its address."""
        info, file = f"{name}-1.0.0.dist-info", f"{name}-1.0.0-py3-none-any.whl"
        self.put(file, zipped({f"{name}.py": f"print('{name}')", f"{info}/RECORD": "",
                               f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0.0\n",
                               f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"}))
        return f"{self.url}/{file}"
