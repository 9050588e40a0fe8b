package main

var tradingCases []benchCase
