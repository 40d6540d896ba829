"""Opens a page in headless Chromium."""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from harness import write


def chromium(page, *arguments):
    as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
    return subprocess.run(
        [shutil.which("chromium"), "--headless", "--disable-gpu", "--disable-quic",
         "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND",
         "--disable-background-networking", "--disable-component-update", "--disable-sync",
         "--disable-dev-shm-usage", f"--user-data-dir={Path('profile').resolve()}", *as_root,
         "--window-size=1060,900", *arguments, Path(page).resolve().as_uri()],
        check=True, capture_output=True, text=True, timeout=120).stdout


def evaluate(page, body):
    """What a function of JavaScript returns, once the page has loaded with no error."""
    probe = write("probe.html", Path(page).read_text().replace("<head>", f"""<head>
        <meta charset="utf-8"><script>
          const errors = [];
          addEventListener('error', event => errors.push(event.message ?? 'a resource'), true);
          const all = selector => [...document.querySelectorAll(selector)];
          addEventListener('load', () => {{
            const value = (() => {{ {body} }})();
            const fetched = performance.getEntriesByType('resource').length;
            document.body.textContent = JSON.stringify([errors, fetched, value]);
          }});
        </script>""", 1))
    errors, fetched, value = json.loads(html.unescape(
        re.search("<body>(.*)</body>", chromium(probe, "--dump-dom"), re.S)[1]))
    assert errors == [] and fetched == 0
    return value
