name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  build:
    runs-on: ubuntu-24.04
    # An old C library, so that the programs run on every newer one.
    container: rust:1.100-bookworm
    steps:
      - uses: actions/checkout@v7
      - run: cargo xtask package
      - uses: actions/upload-artifact@v7
        with: { name: packages, path: target/package }
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with: { name: packages, path: packages }
      - name: Make the Arch package
        run: >
          docker run --rm --user "$(id -u)" --volume "$PWD/packages:/packages" --workdir /packages
          --env BUILDDIR=/tmp archlinux:base-devel makepkg --nodeps
      - run: gh release create "$GITHUB_REF_NAME" packages/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
