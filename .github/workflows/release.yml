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
    container: rust:1-bookworm
    steps:
      - uses: actions/checkout@v4
      - run: cargo xtask package
      - uses: actions/upload-artifact@v4
        with: { name: packages, path: target/package }
  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { name: packages, path: packages }
      - name: Make the Arch package
        run: >
          docker run --rm --user "$(id -u)" --volume "$PWD/packages:/packages" --workdir /packages
          --env BUILDDIR=/tmp archlinux:base-devel makepkg --nodeps
      - run: gh release create "$GITHUB_REF_NAME" packages/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
