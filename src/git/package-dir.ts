import { readdirSync } from 'node:fs'
import { dirname, join } from 'node:path'

const MANIFESTS = new Set([
  ...['package.json', 'deno.json', 'project.json', 'composer.json', 'Gemfile', 'mix.exs', 'pubspec.yaml'],
  ...['pyproject.toml', 'setup.py', 'requirements.txt', 'Pipfile', 'Cargo.toml', 'go.mod', 'Package.swift'],
  ...['pom.xml', 'build.gradle', 'build.gradle.kts', 'build.sbt', 'CMakeLists.txt', 'Makefile'],
])

const isManifest = (name: string) => MANIFESTS.has(name) || /\.(?:csproj|fsproj|sln|cabal)$/.test(name)

/** A folder and those above it, as paths from the repository's root. The last is `.`. */
export const foldersUpFrom = (folder: string): string[] =>
  folder === '.' ? ['.'] : [folder, ...foldersUpFrom(dirname(folder))]

/** The nearest folder at or above `folder` that has a package's manifest, or else `.`. */
export const packageDirOf = (root: string, folder: string): string =>
  foldersUpFrom(folder).find((candidate) => readdirSync(join(root, candidate)).some(isManifest)) ?? '.'
