"""The app behind nginx, under a path, set up as the manual says."""

import re
import shutil

from playwright.sync_api import expect

from benchmarks.server import free_port, running, serving
from psdd_core.assets import APP
from tests.browser.driver import give_up

CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    server { listen 127.0.0.1:%d; %s }
}
"""


def test_pages_links_uploads_and_downloads_work_under_a_path(new_app, tmp_path):
    nginx = shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or give_up("no nginx")
    location = re.search(r"```nginx(.*?)```", (APP / "docs" / "hosting.md").read_text("utf-8"), re.DOTALL)[1]
    with serving(STREAMLIT_SERVER_BASE_URL_PATH="psdd") as inner:
        port, file = free_port(), tmp_path / "nginx.conf"
        file.write_text(CONFIGURATION % (port, location.replace("http://127.0.0.1:8501", inner)))
        with running([nginx, "-p", tmp_path, "-c", file, "-e", "stderr"], port):
            app, requests = new_app(f"http://127.0.0.1:{port}/psdd"), []
            app.page.on("request", lambda request: requests.append(request.url))
            app.open("grow").fill("Formula", "A | B | C")
            app.goto("Explore")
            app.click("Forward")
            expect(app.page).to_have_url(re.compile("step="))
            app.click("Share")
            link = app.page.get_by_test_id("stPopoverBody").locator("code").inner_text()
            assert link.startswith(f"{app.url}/?")
            step = app.page.locator(".player .sentence").inner_text()
            app.visit(link)
            expect(app.page.locator(".player .sentence")).to_have_text(step)

            app.upload(("mine.csv", b"A,B,C,Mine\n" + b"1,0,1,0\n0,1,1,1\n" * 10))
            app.click("Circuit:")
            assert b"Mine" in app.download("circuit.vtree")
            assert not [url for url in requests if not url.startswith((app.url, "data:", "blob:"))]
