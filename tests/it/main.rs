//! Hemilux as its users meet it. One binary keeps the build quick.

mod annual;
mod bad_input;
mod batch;
mod cie171;
mod devices;
mod lights;
mod models;
mod outputs;
mod physics;
mod reading;
mod repair;
mod rooms;
