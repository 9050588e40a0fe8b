package main

var consoleCases []benchCase
