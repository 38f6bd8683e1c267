ARG BUILD_BASE=docker.io/library/rust:1.95-trixie
ARG RUNTIME_BASE=gcr.io/distroless/cc-debian13:nonroot

FROM ${BUILD_BASE} AS build
WORKDIR /src
# FEATURES=companion adds the chat command and the bots.
ARG FEATURES=""

# Dependencies get a layer of their own, which a change to the source leaves cached.
COPY Cargo.toml Cargo.lock ./
RUN mkdir src && echo 'fn main() {}' > src/main.rs \
    && cargo build --profile dist --locked --no-default-features --features "$FEATURES"

COPY data data
COPY src src
# COPY keeps old times, and cargo would take the empty program above for up to date.
RUN touch src/main.rs \
    && cargo build --profile dist --locked --no-default-features --features "$FEATURES" \
    && install -D target/dist/trickbook-mcp /out/trickbook-mcp

# Set this to use a mirror of the model hub.
ARG HF_ENDPOINT=https://huggingface.co
RUN /out/trickbook-mcp fetch-model /out/model && chmod -R a+rX /out/model

FROM ${RUNTIME_BASE}
COPY --from=build /out/model /usr/share/trickbook-mcp/model
COPY --from=build /out/trickbook-mcp /usr/local/bin/trickbook-mcp
ENV MCP_HOST=0.0.0.0 MCP_MODEL_DIR=/usr/share/trickbook-mcp/model
# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
EXPOSE 9101 9102
ENTRYPOINT ["/usr/local/bin/trickbook-mcp"]
CMD ["serve"]
