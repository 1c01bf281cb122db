# Grades, confined, on macOS and Windows. See docs/hosting.md.
# The image holds the solutions, so do not publish it.
FROM debian:12-slim

RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates libseccomp2 python3-venv \
    && rm -rf /var/lib/apt/lists/*

# Landlock can allow nothing on a folder shared with the host, so all that students' code may
# use is in the image: the environment here, and its scratch space in /tmp.
ENV VIRTUAL_ENV=/opt/statlabs PATH=/opt/statlabs/bin:$PATH LANG=C.UTF-8 UV_NO_CACHE=1
WORKDIR /opt/build
COPY pyproject.toml constraints.txt ./
RUN python3 -m venv /opt/statlabs \
    && pip install --no-cache-dir -c constraints.txt uv \
    && uv pip install --compile-bytecode -c constraints.txt -r pyproject.toml \
    && python -c "import matplotlib.pyplot"
COPY . ./
RUN uv pip install --compile-bytecode --no-deps .

WORKDIR /course
ENTRYPOINT ["statlabs"]
CMD ["status"]
