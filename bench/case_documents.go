package main

var documentCases []benchCase
